package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/internal/model/limit"
	"github.com/mirror/mirror/internal/model/pool"
	"github.com/mirror/mirror/internal/model/recording"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/proxy"
)

const (
	// localQueue is the default queue of a local model, which a longer one
	// would keep busy for hours.
	localQueue = 64
	// serveMaxWait keeps a rate-limited vote shorter than the SDKs' timeout,
	// after which they would ask for it all again.
	serveMaxWait = 20 * time.Second
	// serveBytes bounds the large prompts in flight upstream.
	serveBytes = 32 << 20
	// serveConcurrency is the default of calls in flight upstream.
	serveConcurrency = 1024
)

// proxyConfig returns the proxy that serves the first plan as the model "mirror", and
// each of the others under its name.
func (f *serveFlags) proxyConfig(plans []*task.Plan, models *pool.Pool) proxy.Config {
	stack := models.Stack(serveConcurrency)
	stack.Bytes = limit.NewBytes(serveBytes)
	stack.Retry.MaxWait = serveMaxWait
	voters := models.Voters(stack, nil)
	voter := func(name model.Name) mirror.Voter {
		v := voters(name)
		if name.Provider == model.Replay {
			v.Model = blameRequest(v.Model)
		}
		return v
	}

	first := plans[0].Voters[0]
	own := servedTask(plans[0], voter)
	c := proxy.Config{
		Solver:       own.Solver,
		FixedSeed:    own.FixedSeed,
		OnAbstain:    own.OnAbstain,
		Template:     own.Template,
		Question:     own.Question,
		Instruct:     plans[0].WordsText() || plans[0].Rewords() || plans[0].Given("as-is"),
		Upstream:     models.Model(first).Endpoint,
		MaxSamples:   f.maxSamples,
		MaxBodyBytes: int64(f.maxBodyMiB) << 20,
		MaxQueue:     f.maxQueue,
	}
	for _, plan := range plans[1:] {
		c.Tasks = append(c.Tasks, servedTask(plan, voter))
	}
	if first.Remote() {
		c.Named = models.Siblings(first, stack)
	}
	if first.Provider == model.Local {
		c.MaxQueue = cmp.Or(c.MaxQueue, localQueue)
	}
	return c
}

func servedTask(plan *task.Plan, voter func(model.Name) mirror.Voter) proxy.Task {
	served := proxy.Task{
		Name:      plan.Name,
		Solver:    plan.Config(voter),
		FixedSeed: plan.Given("seed"),
		OnAbstain: plan.OnAbstain,
		Question:  plan.Question,
	}
	if plan.WordsText() {
		served.Template = plan.Input.Template
	}
	return served
}

// blameRequest makes what a recording lacks the fault of the request.
func blameRequest(replay mirror.Model) mirror.Model {
	lacking := llm.Invalid("the server replays a recording; ask a question that it holds, " +
		"for no more replies than it has, with method self or cot")
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := replay.Complete(ctx, req)
		if errors.Is(err, recording.ErrNotRecorded) {
			err = errors.Join(lacking, mirror.ErrFatal)
		}
		return reply, err
	})
}
