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
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/provider/replay"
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
	c := proxy.Config{
		Upstream:     models.Model(first).Endpoint,
		MaxSamples:   f.maxSamples,
		MaxBodyBytes: int64(f.maxBodyMiB) << 20,
		MaxQueue:     f.maxQueue,
	}
	for i, plan := range plans {
		served := proxy.Task{Solver: plan.Config(voter), FixedSeed: plan.Given("seed"), OnAbstain: plan.OnAbstain}
		if plan.WordsText() {
			served.Template = plan.Input.Template
		}
		if plan.Rewords() {
			served.ThenTemplate = cmp.Or(plan.Then.Input.Template, "{text}")
		}
		if i > 0 {
			served.Name = plan.Name
		} else if !plan.WordsText() && !plan.Rewords() && !plan.Given("as-is") {
			c.Solver = served.Solver
			c.FixedSeed = served.FixedSeed
			c.OnAbstain = served.OnAbstain
			continue
		}
		c.Tasks = append(c.Tasks, served)
	}
	if first.Remote() {
		c.Named = models.Siblings(first, stack)
	}
	if first.Provider == model.Local {
		c.MaxQueue = cmp.Or(c.MaxQueue, localQueue)
	}
	return c
}

// blameRequest makes what a recording lacks the fault of the request.
func blameRequest(recording mirror.Model) mirror.Model {
	lacking := llm.Invalid("the server replays a recording; ask a question that it holds, " +
		"for no more replies than it has, with method self or cot")
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := recording.Complete(ctx, req)
		if errors.Is(err, replay.ErrNotRecorded) {
			err = errors.Join(lacking, mirror.ErrFatal)
		}
		return reply, err
	})
}
