package postgres

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Freezable returns another URL of a database, and a function that makes it pass
// on nothing, as a frozen server would, until it is thawed.
func Freezable(tb testing.TB, database string) (through string, freeze func() (thaw func())) {
	tb.Helper()
	u, err := url.Parse(database)
	must(tb, err)
	front, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	tb.Cleanup(func() { front.Close() })

	frozen := new(sync.RWMutex)
	address := u.Host
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(freezableWriter{to, frozen}, from)
		to.Close()
	}
	go func() {
		for {
			client, err := front.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", address)
			if err != nil {
				client.Close()
				continue
			}
			go pass(server, client)
			go pass(client, server)
		}
	}()

	u.Host = front.Addr().String()
	return u.String(), func() func() {
		frozen.Lock()
		return frozen.Unlock
	}
}

// A freezableWriter blocks for as long as frozen is locked.
type freezableWriter struct {
	to     io.Writer
	frozen *sync.RWMutex
}

func (w freezableWriter) Write(p []byte) (int, error) {
	w.frozen.RLock()
	defer w.frozen.RUnlock()
	return w.to.Write(p)
}
