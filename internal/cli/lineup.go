package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/term"
	"github.com/mirror/mirror/provider/local"
	"github.com/mirror/mirror/vote"
)

// A local server has a slot for each reply of a wave, within these bounds.
const minSlots, maxSlots = 4, 16

// localMaxTokens caps a local model's reply unless --max-tokens does.
const localMaxTokens = 1024

// A lineup is the open models of one or more plans. Each is opened once.
type lineup struct {
	models      map[models.Spec]*models.Model
	concurrency int // calls in flight, over all of them
}

// open opens the models that the plans name. The caller must close the lineup.
func (a *app) open(ctx context.Context, f *solverFlags, plans ...*plan) (_ *lineup, err error) {
	l := &lineup{models: map[models.Spec]*models.Model{}, concurrency: f.concurrency}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	bar := downloadBar{screen: a.err}
	defer bar.hide()
	opt := models.Options{Timeout: f.timeout, Local: local.Config{
		Slots:    minSlots,
		Notify:   func(message string) { a.notef("%s", message) },
		Progress: bar.show,
	}}
	for _, p := range plans {
		opt.Local.Slots = min(max(opt.Local.Slots, p.settings.Wave), maxSlots)
		opt.Local.MaxTokens = max(opt.Local.MaxTokens, cmp.Or(p.settings.MaxTokens, localMaxTokens))
	}
	if f.flags.Changed("concurrency") {
		opt.Local.Slots = min(f.concurrency, maxSlots)
	}
	for _, p := range plans {
		for _, spec := range p.specs() {
			if l.models[spec] != nil {
				continue
			}
			m, err := models.Open(ctx, spec, opt)
			if err != nil && (spec.Provider != models.Local || errors.Is(err, fs.ErrNotExist)) {
				return nil, usage(err) // nothing was called: a key, an address or a file is amiss
			} else if err != nil {
				return nil, err
			}
			l.models[spec] = m
			if spec.Provider == models.Local && !f.flags.Changed("concurrency") {
				l.concurrency = opt.Local.Slots
			}
		}
		sameWeights := func(spec models.Spec, fitted calibrate.Source) bool { return l.models[spec].Weights == fitted.Weights }
		if err := p.checkModels(sameWeights); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *lineup) close() {
	for _, m := range l.models {
		_ = m.Close() // the work is done, and a server that lingers is killed
	}
}

// start makes the local models ready.
func (l *lineup) start(ctx context.Context) error {
	for _, m := range l.models {
		if err := m.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkRecordings refuses a question for which one of the plan's recordings
// has fewer replies than the vote could ask of it.
func (l *lineup) checkRecordings(p *plan, question string) error {
	for i, spec := range p.voters {
		recording := l.models[spec].Recording()
		if recording == nil {
			continue
		}
		need := (p.settings.Samples - i + len(p.voters) - 1) / len(p.voters)
		// A recorded vote that stopped early will do so again.
		stopsEarly := p.settings.Stop != vote.Never && recording.Budget(question) >= need
		switch have := recording.Replies(question); {
		case have == 0:
			return usagef("the recording %s has no replies to %q; ask a question that it holds", spec.Name, term.Clip(question, 60))
		case have < need && !stopsEarly:
			return usagef("the recording %s has too few replies to %q: %d, and the vote may need %d; lower --samples",
				spec.Name, term.Clip(question, 60), have, need)
		}
	}
	return nil
}

// wrap puts each model inside its wrappers.
func (l *lineup) wrap(wrappers func(*models.Model) mirror.Model) voters {
	v := voters{}
	for spec, m := range l.models {
		v[spec] = mirror.Voter{Name: m.Name, Model: wrappers(m)}
	}
	return v
}

// voters are the models of a lineup, ready to be called.
type voters map[models.Spec]mirror.Voter

// config returns the plan's configuration with its models in place.
func (v voters) config(p *plan) mirror.Config {
	config := p.config
	for _, spec := range p.voters {
		config.Panel = append(config.Panel, v[spec])
	}
	if p.reflector != nil {
		config.Reflector = v[*p.reflector]
	}
	return config
}

// A downloadBar shows the progress of one file at a time.
type downloadBar struct {
	screen *term.Screen
	file   string
	done   atomic.Int64
	stop   func()
}

func (b *downloadBar) show(file string, done, total int64) {
	b.done.Store(done)
	if file != b.file || done >= total {
		b.hide()
	}
	if b.stop == nil && done < total {
		b.file = file
		b.stop = b.screen.Progress(func() (float64, string) {
			done := b.done.Load()
			return float64(done) / float64(total), fmt.Sprintf("%s: %s of %s MB", term.Line(file), term.Int(done/1e6), term.Int(total/1e6))
		})
	}
}

func (b *downloadBar) hide() {
	if b.stop != nil {
		b.stop()
		b.stop = nil
	}
}
