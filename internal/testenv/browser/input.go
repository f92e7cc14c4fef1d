package browser

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A Device is what a user works a page with. Its events come through the
// browser's own input, so they reach only what a user could reach.
type Device string

// The devices. Touch has the screen of a phone.
const (
	Mouse    Device = "mouse"
	Touch    Device = "touch"
	Keyboard Device = "keyboard"
)

// Devices lists them all.
var Devices = []Device{Mouse, Touch, Keyboard}

const (
	phoneWidth   = 375
	deskWidth    = 1200
	screenHeight = 800
)

func (d Device) screen() chromedp.Action[chromedp.Void] {
	if d == Touch {
		return chromedp.EmulateViewport(phoneWidth, screenHeight, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	return chromedp.EmulateViewport(deskWidth, screenHeight)
}

// Press works a control with the page's device: it clicks it, taps it, or tabs to it and presses its key.
func (p *Page) Press(selector string) {
	p.tb.Helper()
	p.reach(selector)
	switch {
	case p.device != Keyboard:
	case Eval[bool](p, `document.activeElement.matches("[type=checkbox], [aria-pressed]")`):
		p.Type(" ")
	default:
		p.Type(kb.Enter)
	}
}

// Fill goes to a box with the page's device, and types text in place of what it holds.
func (p *Page) Fill(selector, text string) {
	p.tb.Helper()
	p.reach(selector)
	p.TypeWithCtrl("a")
	if text == "" {
		text = kb.Backspace
	}
	p.Type(text)
}

// Choose goes to a menu with the page's device, and picks the option with this
// text. The open list is the browser's own, and is always worked by keys.
func (p *Page) Choose(selector, option string) {
	p.tb.Helper()
	p.reach(selector)
	index := Eval[int](p, fmt.Sprintf("[...%s.options].findIndex((o) => o.text === %q)", element(selector), option))
	if index < 0 {
		p.tb.Fatalf("%s has no option %q", selector, option)
	}

	if p.device == Keyboard {
		p.Type(" ")
	}
	p.WaitFor(selector + ":open")
	p.Type(kb.Home + strings.Repeat(kb.ArrowDown, index) + kb.Enter)
	p.Wait(fmt.Sprintf("%s.selectedIndex === %d", element(selector), index))
}

// Type presses keys where the focus is. As on a real keyboard, a key that the
// page takes for itself types no text, which chromedp.KeyEvent would send anyway.
func (p *Page) Type(keys string) {
	p.tb.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down := events[0]
		up := events[len(events)-1]
		if events[1].Type == kb.KeyChar {
			down.Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event); err != nil {
				p.tb.Fatal(err)
			}
		}
	}
}

// TypeWithCtrl is Type with Ctrl held down.
func (p *Page) TypeWithCtrl(keys string) {
	p.tb.Helper()
	p.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

// DoubleClick clicks a control, and once the page has become as the JavaScript
// expression says, gives the second half of a double click in the same place.
func (p *Page) DoubleClick(selector, between string) {
	p.tb.Helper()
	at := p.locate(selector)
	p.Do(chromedp.MouseClickXY(at.X, at.Y))
	p.Wait(between)
	p.Do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
}

// Download presses a control, and returns the name and content of the file that the browser saves.
func (p *Page) Download(selector string) (name string, content []byte) {
	p.tb.Helper()
	dir := p.tb.TempDir()
	params := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir}
	if _, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, params); err != nil {
		p.tb.Fatal(err)
	}
	p.Press(selector)

	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(pollInterval) {
		files, _ := os.ReadDir(dir)
		if len(files) != 1 || strings.HasSuffix(files[0].Name(), ".crdownload") {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, files[0].Name()))
		if err == nil && len(content) > 0 {
			return files[0].Name(), content
		}
	}
	p.tb.Fatalf("%s saved no file", selector)
	return "", nil
}

// reach clicks a control, taps it or tabs to it.
func (p *Page) reach(selector string) {
	p.tb.Helper()
	switch p.device {
	case Mouse:
		at := p.locate(selector)
		p.Do(chromedp.MouseClickXY(at.X, at.Y))
	case Touch:
		p.tap(p.locate(selector))
	case Keyboard:
		p.tabTo(selector)
	}
}

type point struct{ X, Y float64 }

// locate scrolls to an element, waits until nothing covers its middle, and returns that point.
func (p *Page) locate(selector string) point {
	p.tb.Helper()
	const middle = `((node) => {
		if (!node?.checkVisibility()) return null;
		node.scrollIntoView({ block: "nearest", behavior: "instant" });
		const box = node.getClientRects()[0];
		const x = box.left + box.width / 2;
		const y = box.top + box.height / 2;
		if (!node.contains(document.elementFromPoint(x, y))) return null;
		return { X: x - visualViewport.offsetLeft, Y: y - visualViewport.offsetTop };
	})(%s)`
	expression := fmt.Sprintf(middle, element(selector))
	p.Wait(expression)
	return Eval[point](p, expression)
}

type tap struct {
	point
	time time.Time
}

// tap makes a single tap, and returns once the page has had its click. One
// that comes soon after another in the same place would count as a double tap.
func (p *Page) tap(at point) {
	p.tb.Helper()
	const (
		samePlace = 30 // pixels
		soon      = 450 * time.Millisecond
	)
	if math.Hypot(at.X-p.lastTap.X, at.Y-p.lastTap.Y) < samePlace {
		time.Sleep(soon - time.Since(p.lastTap.time))
	}

	Eval[bool](p, `addEventListener("click", () => (window.tapped = true), { capture: true, once: true });
		window.tapped = false`)
	p.Do(chromedp.TapXY(at.X, at.Y))
	p.Wait("window.tapped")
	p.lastTap = tap{at, time.Now()}
}

// tabTo presses Tab or Shift+Tab until an element has the focus. Within a group
// that is one stop for Tab, it goes on by arrow keys.
func (p *Page) tabTo(selector string) {
	p.tb.Helper()
	const mostStops = 100
	p.Wait(element(selector) + "?.checkVisibility()")
	const whereTo = `((node, focus) => ({
		Here: node === focus,
		Behind: Boolean(focus.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING),
		InGroup: node.tabIndex < 0 && node.parentNode === focus.parentNode,
	}))(%s, document.activeElement)`
	for range mostStops {
		way := Eval[struct{ Here, Behind, InGroup bool }](p, fmt.Sprintf(whereTo, element(selector)))
		switch {
		case way.Here:
			return
		case way.InGroup && way.Behind:
			p.Type(kb.ArrowLeft)
		case way.InGroup:
			p.Type(kb.ArrowRight)
		case way.Behind:
			p.Do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
		default:
			p.Type(kb.Tab)
		}
	}
	p.tb.Fatalf("Tab does not reach %s", selector)
}
