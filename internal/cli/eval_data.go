package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/eval/testset"
	"github.com/mirror/mirror/internal/home"
	"github.com/mirror/mirror/internal/table"
)

// evalData is the data sets of an eval, and the files that they came from.
type evalData struct {
	sets  []evalSet
	paths []string
}

func (d evalData) close() {
	for _, s := range d.sets {
		s.Close()
	}
}

type evalSet struct {
	*dataset.Set
	named bool // it is one of the paper's
}

// openData opens each argument, reading it as p says. The caller must close the
// data, also after an error.
func (a *app) openData(ctx context.Context, f *evalFlags, p *plan, args []string) (data evalData, err error) {
	for _, arg := range args {
		set, path, err := a.openEvalSet(ctx, f, *p, arg, data.paths)
		if err != nil {
			return data, err
		}
		data.sets, data.paths = append(data.sets, set), append(data.paths, path)
	}
	count := map[string]int{}
	for _, s := range data.sets {
		count[s.Name]++
	}
	for i, s := range data.sets {
		if count[s.Name] > 1 && !s.named {
			s.Name = args[i]
		}
	}
	return data, nil
}

func (a *app) openEvalSet(ctx context.Context, f *evalFlags, p plan, arg string, taken []string) (set evalSet, path string, err error) {
	flags := &batchFlags{solverFlags: f.solverFlags, input: f.input} // with this set's own limit
	open := p.config.Profile == nil                                  // a profile fixes the kind
	named, ok := testset.Named(arg)
	info, statErr := os.Stat(arg)
	if ok && statErr == nil && !info.IsDir() {
		a.notef("Reading the file %s, not the paper's test set of that name.", arg)
		ok = false
	}
	if set.named, path = ok, arg; ok {
		if path, err = a.findTestSet(ctx, named, f.dataDir); err != nil {
			return set, "", err
		}
		if f.paper && (flags.input.Limit == 0 || flags.input.Limit > named.Split) {
			flags.input.Limit = named.Split
		}
		if s := &p.settings; open && s.Kind == answer.Auto && len(s.Choices) == 0 {
			s.Kind = named.Kind
		}
	} else if errors.Is(statErr, fs.ErrNotExist) && arg != "-" {
		return set, "", usagef("%s is no file, and none of gsm8k, svamp, strategyqa and date; check the name", arg)
	}
	if slices.ContainsFunc(taken, func(other string) bool { return other == path || table.SameFile(other, path) }) {
		return set, "", usagef("%s is given twice; give each data set once", arg)
	}
	if set.Set, err = a.openSet(ctx, flags, &p, path, dataset.Options{NeedKnown: true, Infer: open}); err != nil {
		return set, "", err
	}
	if set.named {
		set.Name = named.Name
	}
	return set, path, nil
}

// findTestSet returns the file of one of the paper's sets: in dir, or else downloaded.
func (a *app) findTestSet(ctx context.Context, s testset.Set, dir string) (string, error) {
	if dir != "" {
		path, err := s.In(dir)
		if err != nil {
			return "", usagef("--data-dir: %w; add one, or leave the flag out to download it", err)
		}
		if !s.Matches(path) {
			a.warn(path + " is not the paper's " + s.Name + ": its SHA-256 differs")
		}
		return path, nil
	}
	state, err := home.Dir()
	if err != nil {
		return "", err
	}
	path, err := s.Fetch(ctx, testset.Origin, filepath.Join(state, "data"), func(url string) { a.notef("Downloading %s", url) })
	if err != nil {
		return "", fmt.Errorf("%w; try again, or put %s.jsonl in a folder and give --data-dir", err, s.Name)
	}
	return path, nil
}

// fit returns p for this set. A kind that was inferred changes how replies are
// read but not the prompts, so that run and calibrate share the stored replies.
func (s evalSet) fit(p *plan) (*plan, error) {
	fitted := *p
	if s.Format.Kind == p.settings.Kind {
		return &fitted, nil
	}
	fitted.config.Kind = s.Format.Kind
	if !s.named && s.Format.Kind != answer.JSON {
		fitted.config.Prompts = p.settings.Prompts
	}
	solver, err := fitted.idleSolver()
	if err != nil {
		return nil, err
	}
	fitted.settings = solver.Settings()
	return &fitted, nil
}
