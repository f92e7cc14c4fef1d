package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/dataset"
	"github.com/mirror/mirror/internal/eval/testset"
	"github.com/mirror/mirror/internal/home"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/table"
	"github.com/mirror/mirror/internal/task"
)

// A reading is the data of a comparison, as it is read under some options.
type reading struct {
	options dataset.Options
	sets    []evalSet
}

type evalSet struct {
	*dataset.Set
	fromPaper bool
}

// Close closes the data sets.
func (c *Comparison) Close() {
	for _, r := range c.readings {
		for _, set := range r.sets {
			set.Close()
		}
	}
}

// setsFor returns the data sets as a plan reads them. Plans that read alike share them.
func (c *Comparison) setsFor(ctx context.Context, plan *task.Plan) ([]evalSet, error) {
	infer := plan.Vote.Profile == nil // a profile fixes the kind
	options := ReadOptions(plan, dataset.Options{Limit: c.Limit, NeedKnown: true, Infer: infer, Reviewed: true})
	for _, r := range c.readings {
		theirs := r.options
		theirs.Format.Pattern = options.Format.Pattern // it has no bearing on known answers
		theirs.HasExamples = options.HasExamples       // nor has this, where they are needed
		if reflect.DeepEqual(theirs, options) {
			return r.sets, nil
		}
	}
	if len(c.readings) > 0 && slices.Contains(c.Data, "-") {
		return nil, llm.Invalid("the tasks read the data in different ways, " +
			"and standard input can be read once; give a file")
	}

	c.readings = append(c.readings, reading{options: options})
	r := &c.readings[len(c.readings)-1]
	c.Paths = nil
	namesakes := map[string]int{}
	for _, arg := range c.Data {
		set, err := c.read(ctx, arg, options)
		if err != nil {
			return nil, err
		}
		r.sets = append(r.sets, set)
		namesakes[set.Name]++
	}
	for i, set := range r.sets {
		if namesakes[set.Name] > 1 && !set.fromPaper {
			set.Name = c.Data[i]
		}
	}
	return r.sets, nil
}

// read opens a file, or one of the paper's test sets, and adds it to c.Paths.
func (c *Comparison) read(ctx context.Context, arg string, opt dataset.Options) (evalSet, error) {
	paperSet, fromPaper := testset.Named(arg)
	info, err := os.Stat(arg)
	switch {
	case fromPaper && err == nil && !info.IsDir():
		c.noteOnce("Reading the file " + arg + ", not the paper's test set of that name.")
		fromPaper = false
	case !fromPaper && arg != "-" && errors.Is(err, fs.ErrNotExist):
		return evalSet{}, llm.Invalid("%s is no file, and none of gsm8k, svamp, strategyqa and date; "+
			"check the name", arg)
	}

	path := arg
	if fromPaper {
		path, err = c.findTestSet(ctx, paperSet)
		if err != nil {
			return evalSet{}, err
		}
		if c.paper && (opt.Limit == 0 || opt.Limit > paperSet.Split) {
			opt.Limit = paperSet.Split
		}
		if opt.Infer && kind.TraitsOf(opt.Format).Undecided {
			opt.Format.Kind = paperSet.Kind
		}
	}
	if slices.ContainsFunc(c.Paths, func(other string) bool { return other == path || table.SameFile(other, path) }) {
		return evalSet{}, llm.Invalid("%s is given twice; give each data set once", arg)
	}

	set, err := c.Runner.read(ctx, path, opt)
	if err != nil {
		return evalSet{}, err
	}
	if fromPaper {
		set.Name = paperSet.Name
	}
	c.Paths = append(c.Paths, path)
	return evalSet{Set: set, fromPaper: fromPaper}, nil
}

// findTestSet returns the file of one of the paper's sets: in DataDir, or else downloaded.
func (c *Comparison) findTestSet(ctx context.Context, set testset.Set) (string, error) {
	if c.DataDir != "" {
		path, err := set.In(c.DataDir)
		if err != nil {
			return "", llm.Invalid("--data-dir: %w; add one, or leave the flag out to download it", err)
		}
		if !set.Matches(path) {
			c.Runner.Warn(path + " is not the paper's " + set.Name + ": its SHA-256 differs")
		}
		return path, nil
	}

	dir, err := home.Dir()
	if err != nil {
		return "", err
	}
	announce := func(url string) { c.Runner.Note("Downloading " + url) }
	path, err := set.Fetch(ctx, testset.Origin, filepath.Join(dir, "data"), announce)
	if err != nil {
		return "", fmt.Errorf("%w; try again, or put %s.jsonl in a folder and give --data-dir", err, set.Name)
	}
	return path, nil
}

// adapt returns a plan for this set's kind of answer. A kind that was inferred changes how
// replies are read but not the prompts, so that run and calibrate share the stored replies.
func (s evalSet) adapt(plan *task.Plan) (*task.Plan, error) {
	if s.Format.Kind == plan.Vote.Kind {
		return plan, nil
	}
	return plan.Change(func(vote *mirror.Config, was *task.Plan) {
		if was.Vote.Kind == s.Format.Kind {
			return
		}
		vote.Kind = s.Format.Kind
		if !s.fromPaper && !kind.TraitsOf(s.Format).Record {
			vote.Prompts = was.Vote.Prompts
		}
	})
}
