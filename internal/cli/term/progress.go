package term

import (
	"io"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// plainInterval is the time between lines where no bar can be drawn.
const plainInterval = 10 * time.Second

// Progress shows how far some work has come, until stop is called. On a
// terminal it is a live bar, which leaves no trace; elsewhere it is a line now
// and then. It calls status, from another goroutine, for the share done and a
// line of text. A Screen shows one Progress at a time.
func (s *Screen) Progress(status func() (share float64, text string)) (stop func()) {
	if s.styled {
		return s.bar(status)
	}

	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		tick := time.Tick(plainInterval)
		for {
			select {
			case <-tick:
				_, text := status()
				s.Printf("%s\n", text)
			case <-done:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		wg.Wait()
	})
}

// bar is [Screen.Progress] on a terminal.
func (s *Screen) bar(status func() (float64, string)) (stop func()) {
	const width, steps = 20, 1000
	p := mpb.New(mpb.WithOutput(s.w))
	blocks := mpb.BarStyle().Lbound("").Filler("█").Tip("█").Padding("░").Rbound("").Build()
	var share float64 // the text is made first, and on the same goroutine
	filler := mpb.BarFillerFunc(func(w io.Writer, stats decor.Statistics) error {
		stats.Current = int64(share * steps)
		stats.Total = steps
		return blocks.Fill(w, stats)
	})
	label := decor.Any(func(decor.Statistics) (text string) {
		share, text = status()
		return text
	})

	bar, _ := p.Add(0, filler, mpb.BarWidth(width), mpb.AppendDecorators(label)) // it fails only after Wait
	s.setLive(p)
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		bar.Abort(true)
		p.Wait()
		s.live = nil
	})
}

func (s *Screen) setLive(w io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live = w
}
