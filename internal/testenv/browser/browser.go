// Package browser lets tests drive a page in headless Chromium.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const (
	longestVisit = 3 * time.Minute
	patience     = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

// A Page is a browser's tab. Its methods fail the test instead of returning errors.
type Page struct {
	tb       testing.TB
	ctx      context.Context
	watchdog *time.Timer // ends a browser that hangs

	device  Device
	lastTap tap
	looks   int // which tells one test's screenshots apart
}

// Open shows url in a new browser, which lasts as long as the test. The test
// fails if the page throws an exception or breaks its security policy.
//
// Without Chromium on PATH the test is skipped, or fails if $CI is set.
func Open(tb testing.TB, url string) *Page {
	tb.Helper()
	// chromedp turns off the sandbox for root, and for no one else.
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(find(tb)), chromedp.DisableGPU, chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	watchdog := time.AfterFunc(longestVisit, stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)

	messages := chromedp.Console(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" {
				tb.Errorf("the page reports: %s", m.Text)
			}
		}
	}()
	tb.Cleanup(func() {
		closeTab()
		stopBrowser()
		watchdog.Stop()
		<-watched
	})
	p := &Page{tb: tb, ctx: ctx, watchdog: watchdog, device: Mouse}
	p.Do(chromedp.Navigate(url))
	return p
}

// Visit shows url afresh in the same browser, for a subtest that works it by a
// device. That is much quicker than to open another. Subtests must take turns.
func (p *Page) Visit(tb testing.TB, url string, device Device) *Page {
	tb.Helper()
	p.watchdog.Reset(longestVisit)
	visit := &Page{tb: tb, ctx: p.ctx, watchdog: p.watchdog, device: device}
	visit.Do(chromedp.Navigate("about:blank"), device.screen(), chromedp.Navigate(url))
	return visit
}

func find(tb testing.TB) string {
	tb.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		tb.Fatal("needs chromium on PATH; install it")
	}
	tb.Skip("needs chromium on PATH")
	return ""
}

// Do takes steps in order.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.tb.Fatal(err)
	}
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](p *Page, expression string) T {
	p.tb.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.tb.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Wait returns once a JavaScript expression is true.
func (p *Page) Wait(expression string) {
	p.tb.Helper()
	end := time.Now().Add(patience)
	for !Eval[bool](p, "Boolean("+expression+")") {
		if time.Now().After(end) {
			shown := Eval[string](p, "document.body.innerText")
			p.tb.Fatalf("never true: %s\nThe page shows:\n%s", expression, shown)
		}
		time.Sleep(pollInterval)
	}
}

// WaitFor returns once an element matches a selector.
func (p *Page) WaitFor(selector string) {
	p.tb.Helper()
	p.Wait(element(selector))
}

// WaitText returns once the first element that matches a selector is on show with this text in it.
func (p *Page) WaitText(selector, text string) {
	p.tb.Helper()
	p.Wait(fmt.Sprintf("%s?.checkVisibility() && %[1]s.innerText.includes(%q)", element(selector), text))
}

// Value returns the value of a control.
func (p *Page) Value(selector string) string {
	p.tb.Helper()
	return Eval[string](p, element(selector)+".value")
}

// element returns JavaScript for the first element that matches a selector.
func element(selector string) string {
	return fmt.Sprintf("document.querySelector(%q)", selector)
}

// A screen is a way to show a page.
type screen struct {
	media, scheme string
	width         int64
}

var screens = []screen{
	{"print", "dark", 700}, // A4, less its margins
	{"screen", "dark", phoneWidth},
	{"screen", "light", phoneWidth},
	{"screen", "dark", deskWidth},
	{"screen", "light", deskWidth},
}

// Look fails the test if the page scrolls sideways in print, or on a phone's
// screen or a wide one, dark or light. It leaves the page light, on its device's
// screen. If $MIRROR_SCREENSHOTS names a folder, it saves each screen there, and a PDF.
func (p *Page) Look() {
	p.tb.Helper()
	for _, s := range screens {
		p.Emulate(s.media, s.scheme, s.width)
		over := Eval[int](p, "document.documentElement.scrollWidth - document.documentElement.clientWidth")
		if over > 0 {
			p.tb.Errorf("the page is %d pixels too wide for a %s of %d", over, s.media, s.width)
		}
		if dir := os.Getenv("MIRROR_SCREENSHOTS"); dir != "" {
			p.saveScreen(dir, s)
		}
	}
	p.looks++
	p.Do(p.device.screen())
}

func (p *Page) saveScreen(dir string, s screen) {
	p.tb.Helper()
	shot := chromedp.FullScreenshot(100)
	ending := fmt.Sprintf("-%s-%d.png", s.scheme, s.width)
	if s.media == "print" {
		shot = chromedp.PrintToPDF()
		ending = ".pdf"
	}
	image, err := chromedp.Run(p.ctx, shot)
	if err != nil {
		p.tb.Fatal(err)
	}

	name := strings.ReplaceAll(p.tb.Name(), "/", "-") + strings.Repeat("+", p.looks) + ending
	if err := os.WriteFile(filepath.Join(dir, name), image, 0o644); err != nil {
		p.tb.Fatal(err)
	}
}

// Emulate lays the page out for "screen" or "print", "light" or "dark", at a width.
func (p *Page) Emulate(media, scheme string, width int64) {
	p.tb.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	params := emulation.SetEmulatedMediaParams{Media: media, Features: features}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, params); err != nil {
		p.tb.Fatal(err)
	}
	p.Do(chromedp.EmulateViewport(width, screenHeight))
}
