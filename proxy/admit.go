package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/mirror/mirror/proxy/internal/api"
)

const (
	// smallBody is the size of the largest body that only the queue bounds.
	smallBody = 16 << 10
	// minBytesInHand is how many bytes of larger bodies fit in hand at once, unless
	// bodiesInHand of the largest size take more.
	minBytesInHand = 48 << 20
	bodiesInHand   = 4
)

var (
	errQueueFull = &api.Error{
		Status:  http.StatusTooManyRequests,
		Code:    "queue_full",
		Message: "the server's queue is full; try again shortly",
	}
	errNoRoom = &api.Error{
		Status:  http.StatusTooManyRequests,
		Code:    "queue_full",
		Message: "the server has as many large requests in hand as it can hold; try again shortly",
	}
)

// admit reads a request's body, if there is room for it and it comes in time.
// The request is then in hand, until the caller releases it.
func (s *server) admit(r *request) ([]byte, error) {
	if r.ContentLength > s.config.MaxBodyBytes {
		return nil, s.bodyError(&http.MaxBytesError{})
	}
	body := http.MaxBytesReader(r.w, r.Body, s.config.MaxBodyBytes)
	select {
	case s.queue <- struct{}{}:
		r.queued = true
	default:
		return nil, turnAway(body, errQueueFull)
	}

	size := r.ContentLength
	if size < 0 {
		size = s.config.MaxBodyBytes
	}
	buf := bytes.NewBuffer(make([]byte, 0, min(size, smallBody)+bytes.MinRead))
	_, err := io.CopyN(buf, body, smallBody+1)
	if err == nil {
		// A large body takes all its room at once, or many would each hold a part
		// and none could finish. One that never starts to come takes none.
		if !s.bodyBytes.TryAcquire(size) {
			return nil, turnAway(body, errNoRoom)
		}
		buf.Grow(int(max(r.ContentLength-smallBody, 0)) + bytes.MinRead)
		_, err = buf.ReadFrom(body)
		r.heldBytes = int64(buf.Len())
		s.bodyBytes.Release(size - r.heldBytes)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, s.bodyError(err)
	}

	_ = http.NewResponseController(r.w).SetReadDeadline(time.Time{})
	return buf.Bytes(), nil
}

// release gives back what admit took, whether or not it succeeded.
func (s *server) release(r *request) {
	if r.queued {
		<-s.queue
	}
	if r.heldBytes > 0 {
		s.bodyBytes.Release(r.heldBytes)
	}
}

// turnAway discards the rest of a body and returns err. Many clients read
// nothing until they have sent all, and would see only a broken pipe.
func turnAway(body io.Reader, err error) error {
	_, _ = io.Copy(io.Discard, body)
	return err
}

// bodyError returns what a client is told of an error in reading its body.
func (s *server) bodyError(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		message := fmt.Sprintf("the body is over the limit of %d bytes; send less", s.config.MaxBodyBytes)
		return &api.Error{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large", Message: message}
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		message := fmt.Sprintf("the body did not arrive within %s; send it again", s.clientTimeout)
		return &api.Error{Status: http.StatusRequestTimeout, Code: "request_timeout", Message: message}
	}
	const message = "the body was cut short; send it again"
	return &api.Error{Status: http.StatusBadRequest, Code: "incomplete_body", Message: message}
}
