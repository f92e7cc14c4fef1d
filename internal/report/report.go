// Package report draws an evaluation: as one HTML page, and as figures.
package report

import (
	"errors"
	"io"

	"github.com/mirror/mirror/internal/eval"
)

// FigureFormats are the formats that a figure can be written in.
var FigureFormats = []string{"svg", "png", "pdf"}

// Write writes the page.
func Write(io.Writer, *eval.Evaluation, eval.Source) error { return errors.ErrUnsupported }

// WriteFigures writes the figures, and counts them.
func WriteFigures(_, _ string, _ *eval.Evaluation) (int, error) { return 0, errors.ErrUnsupported }
