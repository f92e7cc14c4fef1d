package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror/internal/testenv/standin"
)

// TestOpensWhatVersion1Stored opens a store, a profile and a recording in the
// first released formats. A stand-in model gave their replies. The files must
// never be rewritten: they are what users have on disk.
func TestOpensWhatVersion1Stored(t *testing.T) {
	read, run := openSample(t, "v1")

	migrated := bytes.Replace(read("run.json"), []byte(`"profile":{"version":1`), []byte(`"profile":{"version":2`), 1)
	wantAtLeast(t, run("runs show last --json"), migrated, "created", "updated") // those follow the time zone
	wantAtLeast(t, run("runs export last --trace"), read("output.jsonl"))
	wantAtLeast(t, run("runs export last --recording"), read("recording.jsonl"))
	run("runs export last -o exported.csv")
	if got, want := read("exported.csv"), read("output.csv"); !bytes.Equal(got, want) {
		t.Errorf("exported:\n%s\nwant:\n%s", got, want)
	}

	// Its run, now in the latest format, can be reviewed. Three of its four rows have a known answer.
	run("review last --export due.csv")
	if got := bytes.Count(read("due.csv"), []byte("audit-")); got != 1 {
		t.Errorf("%d rows are due, want 1:\n%s", got, read("due.csv"))
	}

	// The profile supplies the settings and the journal every reply, so no server is needed.
	wantAtLeast(t, run("run input.csv --profile profile.json --trace"), read("output.jsonl"))

	replayed := run("run recording.jsonl -m replay/recording.jsonl --method self --samples 7")
	if got := bytes.Count(replayed, []byte(`"correct":true`)); got != 2 {
		t.Errorf("the recording gave %d right answers, want 2:\n%s", got, replayed)
	}
}

// TestOpensWhatVersion2Stored opens a store with two reviews of a stand-in's
// votes: one made on the page and left in its queue, and one that a stand-in
// model finished. The files must never be rewritten.
func TestOpensWhatVersion2Stored(t *testing.T) {
	const byPerson, byModel = "8e54fe25", "0c0c87b2"
	read, run := openSample(t, "v2")

	run("runs export " + byPerson + " -o exported.csv")
	run("review " + byPerson + " --export next.csv")
	// That version gave the source "review" to the rows that are now "pending".
	exported := bytes.ReplaceAll(read("exported.csv"), []byte(",,pending\n"), []byte(",,review\n"))
	for name, got := range map[string][]byte{"by-person.csv": exported, "due.csv": read("next.csv")} {
		if !bytes.Equal(got, read(name)) {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, read(name))
		}
	}

	// Its sheets are still known: one may be replaced, and the other filled in.
	run("runs export " + byPerson + " -o by-person.csv")
	filled := filepath.Join(t.TempDir(), "filled.csv")
	labels := bytes.ReplaceAll(read("due.csv"), []byte(",\n"), []byte(",account\n"))
	if err := os.WriteFile(filled, labels, 0o600); err != nil {
		t.Fatal(err)
	}
	wantAtLeast(t, run("review "+byPerson+" --json --import "+filled), []byte(`{"stage": "done"}`))

	// The reviewer is known again, and has nothing left to be asked.
	reviewer := "vllm/large@" + standin.Start(t, standin.Config{}).URL
	wantAtLeast(t, run("review "+byModel+" --json --by "+reviewer), []byte(`{"stage": "done", "spent": {"calls": 0}}`))
	wantAtLeast(t, run("runs export "+byModel), read("by-model.jsonl"))
}

// TestOpensWhatVersion3Stored opens a store with three runs on a stand-in: one whose
// review taught and is done, one with examples whose review took over those labels
// and is still teaching, and one on documents. The files must never be rewritten.
func TestOpensWhatVersion3Stored(t *testing.T) {
	read, run := openSample(t, "v3")

	for name, args := range map[string]string{
		"finished.csv": "runs export a21cbcc7 -o ",
		"grown.csv":    "runs export 59ae2729 -o ",
		"due.csv":      "review 59ae2729 --export ",
		"scans.csv":    "runs export d7e8fcb4 -o ",
	} {
		run(args + "new-" + name)
		if got, want := read("new-"+name), read(name); !bytes.Equal(got, want) {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

// TestOpensAProfileOfVersion2 uses a profile that was fitted on made-up replies. The
// files must never be rewritten.
func TestOpensAProfileOfVersion2(t *testing.T) {
	_, run := openSample(t, "profile-v2")

	results := run("run recording.jsonl --profile profile.json")
	first, _, _ := bytes.Cut(results, []byte("\n"))
	wantAtLeast(t, first, []byte(`{"mirror": {"samples": 5, "calibrated": true, "confidence": 0.9403888104990065}}`))
	if got := bytes.Count(results, []byte(`"abstained":true`)); got != 4 {
		t.Errorf("%d results are under the profile's threshold, want 4", got)
	}
}

// openSample copies a folder of testdata, and returns functions that read a file
// of the copy and run the command on its store.
func openSample(t *testing.T, version string) (read, run func(string) []byte) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/"+version)); err != nil {
		t.Fatal(err)
	}
	read = func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	run = func(args string) []byte {
		cmd := mirrorIn(t, dir, strings.Fields(args+" --db store.db")...)
		var log bytes.Buffer
		cmd.Stderr = &log
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("mirror %s: %v: %s", args, err, &log)
		}
		return out
	}
	return read, run
}

// wantAtLeast checks that each line of JSON in got holds all that the same line
// of want does, but for the fields to skip. Later versions may add fields.
func wantAtLeast(t *testing.T, got, want []byte, skip ...string) {
	t.Helper()
	gotLines := bytes.Split(bytes.TrimSpace(got), []byte("\n"))
	wantLines := bytes.Split(bytes.TrimSpace(want), []byte("\n"))
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%d lines, want %d", len(gotLines), len(wantLines))
	}
	for i := range wantLines {
		var g, w map[string]any
		if err := errors.Join(json.Unmarshal(gotLines[i], &g), json.Unmarshal(wantLines[i], &w)); err != nil {
			t.Fatal(err)
		}
		for _, name := range skip {
			delete(w, name)
		}
		if !holds(g, w) {
			t.Errorf("line %d:\n got %s\nwant %s", i+1, gotLines[i], wantLines[i])
		}
	}
}

func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name, value := range want {
			ok = ok && holds(object[name], value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, holds)
	case float64:
		number, ok := got.(float64)
		return ok && math.Abs(number-want) < 1e-9 // the last digits depend on the processor
	}
	return got == want
}
