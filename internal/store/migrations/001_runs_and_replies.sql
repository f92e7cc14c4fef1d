-- This runs on SQLite and on PostgreSQL. docs/store.md explains each column.

-- +goose Up
CREATE TABLE mirror_replies (
    request    TEXT   NOT NULL PRIMARY KEY,
    model      TEXT   NOT NULL,
    run_id     TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    reply      TEXT   NOT NULL
);

CREATE TABLE mirror_runs (
    id          TEXT   NOT NULL PRIMARY KEY,
    fingerprint TEXT   NOT NULL,
    status      TEXT   NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    header      TEXT   NOT NULL
);

CREATE INDEX mirror_runs_by_fingerprint ON mirror_runs (fingerprint, created_at);

CREATE TABLE mirror_results (
    run_id    TEXT    NOT NULL REFERENCES mirror_runs (id) ON DELETE CASCADE,
    part      INTEGER NOT NULL,
    row_index INTEGER NOT NULL,
    failed    INTEGER NOT NULL,
    correct   INTEGER,
    item      TEXT    NOT NULL,
    result    TEXT    NOT NULL,
    trace     TEXT    NOT NULL,
    PRIMARY KEY (run_id, part, row_index)
);
