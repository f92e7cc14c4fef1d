package task_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/provider"
)

func TestWaysToWritePrices(t *testing.T) {
	read := func(yaml string) (*task.Spec, error) {
		path := filepath.Join(t.TempDir(), "t.yaml")
		if err := os.WriteFile(path, []byte("price:"+yaml), 0o600); err != nil {
			t.Fatal(err)
		}
		return task.Read(path)
	}
	want := model.Prices{"openai/a": {Input: 1, Output: 2}, "b": {Input: 0.5, Output: 4, Cached: new(0.0)}}
	for _, yaml := range []string{
		"\n  openai/a: 1, 2\n  b: 0.5,4,0",
		"\n  OpenAI/a: [1, 2]\n  b: $0.50, $4, $0",
		"\n  - openai/a=1,2\n  - b = 0.5, 4, 0",
		" [openai/a=1,2, b=0.5,4,0]",
	} {
		if got, err := read(yaml); err != nil {
			t.Errorf("%q: %v", yaml, err)
		} else if diff := cmp.Diff(want, got.Prices); diff != "" {
			t.Errorf("%q (-want +got):\n%s", yaml, diff)
		}
	}
	for yaml, says := range map[string]string{
		" 1, 2":                       "must be MODEL=IN,OUT",
		" a=1":                        "must be MODEL=IN,OUT",
		" a=1,NaN":                    "no price",
		" {a: {input: 1, output: 2}}": "in a row",
	} {
		if _, err := read(yaml); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: error = %v, want %q", yaml, err, says)
		}
	}

	file, _ := read(" [a=1,2, b=3,4]")
	flags := new(task.Spec)
	_ = flags.Set("price", "a=5,6")
	if got := task.Merge(file, flags).Prices; got["a"] != (provider.Price{Input: 5, Output: 6}) || got["b"].Input != 3 {
		t.Errorf("a flag for one model left %v", got)
	}
}

func TestEachTaskPricesItsOwnModels(t *testing.T) {
	priced := func(name, price string) *task.Plan {
		given := new(task.Spec)
		_ = given.Set("model", name)
		if price != "" {
			_ = given.Set("input-price", price)
			_ = given.Set("output-price", price)
		}
		checked, err := given.Plan()
		if err != nil {
			t.Fatal(err)
		}
		return checked
	}
	cheap := priced("openai/cheap", "1")
	dear := priced("openai/dear", "50")
	if got, _ := task.PricesOf(cheap, dear).Of(dear.Voters[0]); got.Output != 50 {
		t.Errorf("the dear model costs %v", got)
	}
	if err := task.CheckPrices(cheap, dear); err != nil {
		t.Error(err)
	}
	err := task.CheckPrices(cheap, priced("openai/unpriced", ""))
	if err == nil || !strings.Contains(err.Error(), "--price openai/unpriced=") {
		t.Errorf("got %v, want a refusal that names openai/unpriced", err)
	}
}
