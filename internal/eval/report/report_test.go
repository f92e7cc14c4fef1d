package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/eval"
	"github.com/mirror/mirror/internal/eval/evaltest"
	"github.com/mirror/mirror/internal/testenv/browser"
	"github.com/mirror/mirror/internal/web"
)

const markup = `</script><!-- <b id="injected">bold</b> <img src=x onerror="document.title='hit'">`

// sample returns a run of two data sets. The first has 30 easy questions, and
// then one each that is rescued, spoiled, unanimous but wrong, and failed.
func sample(t *testing.T) (*evaltest.Run, *eval.Evaluation) {
	var questions []evaltest.Question
	for i := range 30 {
		text := fmt.Sprintf("How many halves of %d make %[1]d?", i+1)
		questions = append(questions, evaltest.Question{Text: text, Known: "2", Replies: "2 2 2 2 2"})
	}
	questions = append(questions, []evaltest.Question{
		{
			Text: "Which is it? " + markup, Known: "1", Replies: "2 1 2 2 2", Guided: "_ _ 1 1 1",
			Reasoning: markup + "\n", Reflection: "They differ.\n<CHECKING>\n- Count again.\n- " + markup,
		},
		{
			Text: "What is spoiled?", Known: "1", Replies: "1 2 1 1 1", Guided: "_ _ 2 2 2",
			Reflection: "<CHECKING> Doubt it.",
		},
		{Text: "What fools them all? " + strings.Repeat("long", 100), Known: "1", Replies: "7 7 7 7 7"},
		{Text: "What fails?", Known: "1", Replies: "! ! ! ! !"},
	}...)

	run := new(evaltest.Run)
	for _, settings := range []mirror.Settings{evaltest.CoT, evaltest.Self(5), evaltest.Mirror(5)} {
		run.Add(t, "halves", "model", settings, questions)
	}
	run.Add(t, markup, "model", evaltest.Self(5), questions[:3])
	ev, err := eval.Evaluate(run.Run, run.Source)
	if err != nil {
		t.Fatal(err)
	}
	return run, ev
}

type page struct {
	*browser.Page
	t *testing.T
}

func open(t *testing.T, r room) page {
	run, ev := sample(t)
	var b bytes.Buffer
	path := filepath.Join(t.TempDir(), "report.html")
	if err := errors.Join(write(&b, ev, run.Source, r), os.WriteFile(path, b.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return page{browser.Open(t, "file://"+filepath.ToSlash(path)), t}
}

func (p page) click(selector string) {
	p.t.Helper()
	browser.Eval[bool](p.Page, fmt.Sprintf("document.querySelector(%q).click() ?? true", selector))
}

func (p page) set(id, property string, value any, event string) {
	p.t.Helper()
	p.do(fmt.Sprintf("$(%q).%s = %#v", id, property, value))
	p.do(fmt.Sprintf("$(%q).dispatchEvent(new Event(%q))", id, event))
}

// shows wants these texts, and no others, in the elements that match.
func (p page) shows(selector string, want ...string) {
	p.t.Helper()
	texts := fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector)
	got := browser.Eval[[]string](p.Page, texts)
	if !slices.Equal(got, want) {
		p.t.Errorf("%s shows %q\nwant %q", selector, got, want)
	}
}

func TestPageFiltersAndOpensAQuestion(t *testing.T) {
	p := open(t, pageRoom)
	p.shows("#filters button", "All34", "Wrong3", "Unanimous but wrong1", "Rescued1", "Spoiled1", "Failed1")
	p.shows("#shown", "Showing 25 of 34.")
	p.click("#more")
	p.shows("#shown", "Showing 34 of 34.")
	p.shows("#left-out:not([hidden])")
	for filter, rows := range map[string][]string{
		"wrong":     {"32", "33", "34"},
		"unanimous": {"33"},
		"spoiled":   {"32"},
		"failed":    {"34"},
	} {
		p.click("#filter-" + filter)
		p.shows(".question .number", rows...)
	}
	p.click("#filter-wrong")
	p.set("search", "value", "FOOLS", "input")
	p.shows(".question .number", "33")
	p.set("search", "value", "", "input")

	p.click("#filter-rescued")
	p.click(".question summary")
	p.Wait(`document.querySelector(".call")`)
	p.shows(".votes > span", "1", "4 of 5", "2", "1 of 5")
	p.shows(".call .badge", "2", "1", "new checklist", "1", "new checklist", "1", "1")
	p.shows(".checklist ins", "- Count again.\n", "- "+markup+"\n") // new the first time only

	p.shows(".asked", "Which is it? "+markup)
	p.shows(".call:first-of-type > .verbatim", markup+"\nSo the answer is 2")
	p.shows("#injected, img[src=x]")
	p.shows("title", "mirror: model on 2 data sets")
	p.Wait("[...document.images].every(i => i.complete && i.naturalWidth > 0)")
	p.do(`globalThis.dark = new Image(); dark.srcset = document.querySelector("source").srcset`)
	p.Wait(`dark.naturalWidth > 0`)
	p.Look()

	p.click(".opened .chip:nth-child(2)") // the same question under self
	p.shows(".call .badge", "2", "1", "2", "2", "2")
	p.set("group", "selectedIndex", 1, "change")
	p.shows("#filters button", "All3", "Wrong0", "Unanimous but wrong0")
	p.shows(".group:not([hidden]) section:first-child h2", "Reliability: model on "+markup)
}

func TestPageSaysWhatItLeavesOut(t *testing.T) {
	p := open(t, room{rows: 4 * 32, questionBytes: 1 << 20, traceBytes: 20_000})
	p.Wait(`/lists the first 32 of 34 questions, and holds the replies to \d+ of 32/.test($("left-out").innerText)`)
	p.click(".question:last-child summary")
	p.Wait(`document.querySelector(".opened code")`)
	p.shows(".opened code", "mirror runs show 0123abcd 25 --part 3")
	p.click("#filter-spoiled") // which comes late in the file, and still has its replies
	p.click(".question summary")
	p.Wait(`document.querySelector(".call")`)
}

func TestShelfKeepsTheFirstOfTheLowestRanks(t *testing.T) {
	shelf := traceShelf{room: 30}
	for index, rank := range []int{3, 3, 2, 3, 2, 0, 2, 3} {
		if shelf.wants(rank) {
			shelf.put(rank, index, make(json.RawMessage, 10))
		}
	}
	shelf.put(0, 99, make(json.RawMessage, 31))
	if got := slices.Sorted(maps.Keys(shelf.byRow())); !slices.Equal(got, []int{2, 4, 5}) {
		t.Errorf("kept %v", got)
	}
}

func TestShortenKeepsBothEndsAndWholeCharacters(t *testing.T) {
	if got, want := shorten("aéééééz", 4), "a [… 8 bytes left out …] z"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBinsAreSizedByAreaAndSmallOnesLeftOut(t *testing.T) {
	got := binPoints([]calibrate.Bin{
		{Confidence: 0.1, Count: 3},
		{Confidence: 0.3, Count: 4},
		{Confidence: 0.5, Count: 16},
		{Confidence: 1, Count: 377},
	})
	if len(got) != 3 || got[0].x != 0.3 || got[1].radius != 2*got[0].radius {
		t.Errorf("got %+v", got)
	}
}

func TestFiguresInEveryFormat(t *testing.T) {
	_, ev := sample(t)
	dir := t.TempDir()
	var unguarded atomicfile.Options
	if n, err := WriteFigures(unguarded, dir, "svg", ev); n != 16 || err != nil {
		t.Fatalf("wrote %d figures: %v", n, err)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	series := Series{"<b>é & 語", []calibrate.Bin{{Confidence: 0.8, Accuracy: 0.7, Count: 5}}}
	for _, format := range FigureFormats {
		if err := WriteReliability(unguarded, filepath.Join(dir, "one."+format), series); err != nil {
			t.Fatal(err)
		}
	}
	texts := map[string]string{"one.svg": series.Name, "1-halves-model-reliability-fsd.svg": "mirror@5"}
	for name, want := range texts {
		var svg struct {
			Texts []string `xml:"g>text"`
		}
		if err := xml.Unmarshal(read(name), &svg); err != nil || !slices.Contains(svg.Texts, want) {
			t.Errorf("%s has the texts %q (%v), and not %q", name, svg.Texts, err, want)
		}
	}
	if size, err := png.DecodeConfig(bytes.NewReader(read("one.png"))); err != nil || size.Width != 1000 {
		t.Errorf("the PNG is %d wide: %v", size.Width, err)
	}
	if !bytes.HasPrefix(read("one.pdf"), []byte("%PDF-")) {
		t.Error("one.pdf is no PDF")
	}
	if err := WriteReliability(unguarded, filepath.Join(dir, "one.gif"), series); err == nil {
		t.Error("a GIF was not refused")
	}
}

func TestLegendLiesUnderTheAxes(t *testing.T) {
	c := reliabilityChart("fsd")
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		c.lines = append(c.lines, line{name: name})
	}
	var svg struct {
		Texts []struct {
			Text string  `xml:",chardata"`
			Y    float64 `xml:"y,attr"` // grows downwards
		} `xml:"g>text"`
	}
	if err := xml.Unmarshal(c.svg(light, true), &svg); err != nil {
		t.Fatal(err)
	}
	y := map[string]float64{}
	for _, text := range svg.Texts {
		y[text.Text] = text.Y
	}
	if !(y["mean fsd"]+8 < y["a"] && y["a"] < y["e"] && y["e"] < 0) {
		t.Errorf("the texts lie at %v", y)
	}
}

func TestTicksCoverARoundedAxis(t *testing.T) {
	var labels []string
	for _, tick := range (axis{min: 0.556, max: 0.7, percent: true}).rounded().Ticks(0, 0) {
		labels = append(labels, tick.Label)
	}
	if diff := cmp.Diff([]string{"55%", "60%", "65%", "70%"}, labels); diff != "" {
		t.Error(diff)
	}
}

// The page's legends take their colours from the stylesheet, and its charts from here.
func TestThemesMatchTheStylesheet(t *testing.T) {
	for _, th := range []theme{light, dark} {
		colours := map[string]color.NRGBA{"surface": th.background}
		for i, c := range th.series {
			colours[fmt.Sprint("series-", i+1)] = c
		}
		for name, c := range colours {
			if rule := fmt.Sprintf("--%s: #%02x%02x%02x;", name, c.R, c.G, c.B); !strings.Contains(web.CSS, rule) {
				t.Errorf("the stylesheet lacks %s", rule)
			}
		}
	}
}
