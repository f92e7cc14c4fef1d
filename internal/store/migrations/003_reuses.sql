-- This runs on SQLite and on PostgreSQL. docs/store.md explains each column.

-- +goose Up
CREATE TABLE mirror_reuses (
    request TEXT NOT NULL,
    run_id  TEXT NOT NULL REFERENCES mirror_runs (id) ON DELETE CASCADE,
    PRIMARY KEY (request, run_id)
);

CREATE INDEX mirror_reuses_by_run ON mirror_reuses (run_id);

-- An empty request marks a run whose reuses were not recorded.
INSERT INTO mirror_reuses (request, run_id) SELECT '', id FROM mirror_runs;
