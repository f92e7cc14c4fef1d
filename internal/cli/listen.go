package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mirror/mirror/internal/llm"
)

// clientKeyVariable holds the key that the clients of the proxy and of a review must send.
const clientKeyVariable = "MIRROR_API_KEY"

// listenOn opens an address, which must be loopback unless clients need a key.
func listenOn(address string, keyed bool) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, llm.Invalid("--listen: %w; write it like 127.0.0.1:8080", err)
	}
	if !keyed && !addr.IP.IsLoopback() {
		return nil, llm.Invalid("--listen %s is open to other machines; set %s to a key that clients must send",
			address, clientKeyVariable)
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

// serveUntilDone serves until ctx ends, and then until the requests in hand have.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	logger.Info("finishing the requests in hand; a second signal ends at once")
	return server.Shutdown(context.WithoutCancel(ctx))
}
