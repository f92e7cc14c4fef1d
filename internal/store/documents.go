package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/mirror/mirror"
)

// KeepDocument keeps the bytes of an attachment for as long as a run is stored. It calls
// read only if the store lacks them, and refuses bytes that are not the attachment's.
func (s *Store) KeepDocument(
	ctx context.Context, runID string, a mirror.Attachment, read func(mirror.Attachment) ([]byte, error),
) error {
	held, err := queryOne(ctx, s, scanValue[int], `SELECT COUNT(*) FROM mirror_documents WHERE sha256 = $1`, a.SHA256)
	if err != nil {
		return err
	}
	if held == 0 {
		content, err := read(a)
		if sum := sha256.Sum256(content); err != nil || hex.EncodeToString(sum[:]) != a.SHA256 {
			return fmt.Errorf("%q changed after it was checked; run the command again", a.Name)
		}
		_, err = s.exec(`INSERT INTO mirror_documents (sha256, content) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
			a.SHA256, content)
		if err != nil {
			return err
		}
	}

	_, err = s.exec(`INSERT INTO mirror_document_uses (sha256, run_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		a.SHA256, runID)
	if err != nil {
		if removed := s.missing(ctx, runID); errors.Is(removed, ErrRemoved) {
			return removed
		}
	}
	return err
}

// Document returns the bytes that have a digest.
func (s *Store) Document(ctx context.Context, digest string) ([]byte, error) {
	const selectContent = `SELECT content FROM mirror_documents WHERE sha256 = $1`
	content, err := queryOne(ctx, s, scanValue[[]byte], selectContent, digest)
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("the document is %w; run the command that made the run again", err)
	}
	return content, err
}

// Attach returns a question whose attachments, and those of its Then, are read from the store.
func (s *Store) Attach(ctx context.Context, q mirror.Question) mirror.Question {
	var attachments []mirror.Attachment
	for _, a := range q.Attachments {
		a.Open = func() (io.ReadCloser, error) {
			content, err := s.Document(ctx, a.SHA256)
			return io.NopCloser(bytes.NewReader(content)), err
		}
		attachments = append(attachments, a)
	}
	q.Attachments = attachments
	if q.Then != nil {
		q.Then = new(s.Attach(ctx, *q.Then))
	}
	return q
}

// RemoveDocuments deletes every document that no stored run needs, and counts them.
// If there were any, a SQLite file then holds no trace of them.
func (s *Store) RemoveDocuments(ctx context.Context) (int64, error) {
	removed, err := s.execWithin(bulk*s.Patience, `DELETE FROM mirror_documents
		WHERE NOT EXISTS (SELECT 1 FROM mirror_document_uses WHERE sha256 = mirror_documents.sha256)`)
	if err != nil || removed == 0 {
		return 0, err
	}
	return removed, s.scrub(ctx)
}
