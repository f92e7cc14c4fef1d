package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mirror/mirror/internal/testenv/standin"
)

func TestEvalTakesThePapersSplits(t *testing.T) {
	dir := t.TempDir()
	rows := slices.Repeat([]byte(`{"question": "Is it so?", "answer": true}`+"\n"), 500)
	if err := os.WriteFile(filepath.Join(dir, "strategyqa.jsonl"), rows, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		flags []string
		rows  int
	}{
		{nil, 500},
		{[]string{"--paper"}, 490},
		{[]string{"--paper", "--limit=495"}, 490},
		{[]string{"--paper", "--limit=5"}, 5},
	} {
		args := []string{"eval", "strategyqa", "--data-dir=.", "--compare=cot", "--dry-run", "--json"}
		out, err := mirrorIn(t, dir, append(args, c.flags...)...).Output()
		var got struct{ Rows int }
		if err != nil || json.Unmarshal(out, &got) != nil || got.Rows != c.rows {
			t.Errorf("%v: got %s (%v), want %d rows", c.flags, out, err, c.rows)
		}
	}
}

func TestEvalOfAProfileHasItsOneMethod(t *testing.T) {
	dir := t.TempDir()
	file := sums(t, 40)
	server := standin.Start(t, standin.Config{})
	calibrate := mirrorIn(t, dir, "calibrate", file, "-m", "vllm/adder@"+server.URL, "-n", "6", "-o", "profile.json")
	if out, err := calibrate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	paid := server.Calls()

	out, err := mirrorIn(t, dir, "eval", file, "--profile", "profile.json", "--json").Output()
	var got struct{ Results []struct{ Method string } }
	if err != nil || json.Unmarshal(out, &got) != nil {
		t.Fatalf("got %s (%v)", out, err)
	}
	if len(got.Results) != 1 || got.Results[0].Method != "mirror@6,stop=beta" {
		t.Errorf("got %+v", got)
	}
	if server.Calls() != paid {
		t.Errorf("made %d new calls", server.Calls()-paid)
	}
}
