package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/limit"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/models"
	"github.com/mirror/mirror/internal/task"
	"github.com/mirror/mirror/provider/replay"
	"github.com/mirror/mirror/proxy"
)

const (
	clientKeyVariable = "MIRROR_API_KEY"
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

type serveFlags struct {
	taskFlags
	listen                           string
	maxSamples, maxBodyMiB, maxQueue int
	json                             bool
}

func (a *app) serveCommand() *cobra.Command {
	f := new(serveFlags)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Vote behind an OpenAI-compatible API",
		Long: `Serve OpenAI's API. A request for the model "mirror" is put to a vote, as is one
for "mirror:NAME" by the task NAME, and for "mirror/NAME" with another model of
the same upstream. Other requests pass through. The page at / shows a vote as it
happens.

If MIRROR_API_KEY is set, clients must send it. Any address but loopback needs it.
An interrupt or SIGTERM finishes the requests in hand; a second ends at once.`,
		Example: `  mirror serve
  mirror serve -m openai/gpt-6-luna --profile tickets.json
  mirror serve --task triage.yaml --task invoices.yaml
  MIRROR_API_KEY=… mirror serve -m vllm/qwen3 --listen 0.0.0.0:8080`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "`HOST:PORT` to listen on; port 0 takes a free one")
	f.register(cmd, task.Voting|task.Serving)
	flags.Lookup("concurrency").DefValue = strconv.Itoa(serveConcurrency)
	flags.IntVar(&f.maxSamples, "max-samples", 0, "the most replies that a request may ask for (default: 64, or --samples if more)")
	flags.IntVar(&f.maxBodyMiB, "max-body", 8, "the largest request, in `MiB`")
	flags.IntVar(&f.maxQueue, "max-queue", 0, "the most requests in hand at once (default: 2048; 64 for local)")
	flags.BoolVar(&f.json, "json", false, "print the address, and log, as JSON")
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags) error {
	tasks, err := f.tasks()
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if err := f.checkLimits(t); err != nil {
			return err
		}
	}
	key := strings.TrimSpace(os.Getenv(clientKeyVariable))
	listener, err := listenOn(f.listen, key != "")
	if err != nil {
		return err
	}
	defer listener.Close()
	for _, t := range tasks[min(1, len(tasks)-1):] {
		if preview, err := t.Preview(mirror.NewQuestion("any question")); err == nil {
			a.warn(preview.Warnings...)
		}
		if t.Input.Template != "" && !t.Words() {
			a.warn("the profile holds only if clients word their questions by " + task.DescribeTemplate(t.Input.Template))
		}
	}

	l, err := a.open(ctx, tasks...)
	if err != nil {
		return err
	}
	defer l.Close()
	if err := l.Start(ctx); err != nil {
		return err
	}
	config := f.proxyConfig(tasks, l)
	config.Key, config.Logger = key, a.requestLogger(f.json)
	handler, err := proxy.New(config)
	if err != nil {
		return usage(err)
	}

	url := "http://" + listener.Addr().String()
	a.notef("Serving %s as the model \"mirror\" at %s/v1; try it at %[2]s/", l.Models[tasks[0].Voters[0]].Name, url)
	for _, t := range tasks[1:] {
		a.notef("Serving the task %s as the model \"mirror:%[1]s\"", t.Name)
	}
	if f.json {
		if err := a.out.JSON(map[string]string{"base_url": url + "/v1"}); err != nil {
			return err
		}
	}
	return serveUntilDone(ctx, listener, handler, config.Logger)
}

// tasks returns the checked task of the model "mirror", and then those of --task.
// The first is that of the only file, or else of the flags alone.
func (f *serveFlags) tasks() (tasks []*task.Task, err error) {
	for _, file := range f.texts("task") {
		f.file = file
		t, err := f.task()
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	var own *task.Task
	if len(tasks) > 1 {
		_, flags, _ := f.read() // as f.task has
		own, err = tasks[0].Plain(flags)
	} else {
		own, err = f.task()
	}
	return append([]*task.Task{own}, tasks...), err
}

func (f *serveFlags) checkLimits(t *task.Task) error {
	switch {
	case f.flags.Changed("max-samples") && (f.maxSamples < t.InForce.Samples || f.maxSamples > llm.MaxSamples):
		return usagef("--max-samples must be from the %d of --samples to %d, not %d", t.InForce.Samples, llm.MaxSamples, f.maxSamples)
	case f.flags.Changed("max-queue") && (f.maxQueue < 1 || f.maxQueue > 1_000_000):
		return usagef("--max-queue must be from 1 to 1000000, not %d", f.maxQueue)
	case f.maxBodyMiB < 1 || f.maxBodyMiB > 1024:
		return usagef("--max-body must be from 1 to 1024 MiB, not %d", f.maxBodyMiB)
	}
	return nil
}

// listenOn opens an address, which must be loopback unless clients need a key.
func listenOn(address string, keyed bool) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, usagef("--listen: %w; write it like 127.0.0.1:8080", err)
	case !keyed && !addr.IP.IsLoopback():
		return nil, usagef("--listen %s is open to other machines; set %s to a key that clients must send", address, clientKeyVariable)
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

func (f *serveFlags) proxyConfig(tasks []*task.Task, l *task.Lineup) proxy.Config {
	stack, first := l.Stack(serveConcurrency), l.Models[tasks[0].Voters[0]]
	stack.Bytes, stack.Retry.MaxWait = limit.NewBytes(serveBytes), serveMaxWait
	voters := l.Voters(stack, nil)
	voter := func(spec models.Spec) mirror.Voter {
		v := voters(spec)
		if spec.Provider == models.Replay {
			v.Model = blameRequest(v.Model)
		}
		return v
	}
	c := proxy.Config{Upstream: first.Endpoint, MaxSamples: f.maxSamples, MaxBodyBytes: int64(f.maxBodyMiB) << 20, MaxQueue: f.maxQueue}
	for i, t := range tasks {
		served := proxy.Task{Solver: t.Configure(voter), FixedSeed: t.Given("seed"), OnAbstain: t.OnAbstain}
		if t.Words() {
			served.Template = t.Input.Template
		}
		if t.Rewords() {
			served.ThenTemplate = cmp.Or(t.Next.Input.Template, "{text}")
		}
		if i > 0 {
			served.Name = t.Name
		} else if !t.Words() && !t.Rewords() && !t.Given("as-is") {
			c.Solver, c.FixedSeed, c.OnAbstain = served.Solver, served.FixedSeed, served.OnAbstain
			continue
		}
		c.Tasks = append(c.Tasks, served)
	}
	if first.Spec.Remote() {
		c.Named = siblings(first.Spec, models.Options{Timeout: l.Calls.Timeout}, stack)
	}
	if first.Spec.Provider == models.Local && c.MaxQueue == 0 {
		c.MaxQueue = localQueue
	}
	return c
}

// siblings returns a function that opens other models of spec's server. It
// keeps a few, since a model learns which settings its service refuses.
func siblings(spec models.Spec, opt models.Options, stack *limit.Stack) func(string) (mirror.Model, error) {
	const most = 256
	var mu sync.Mutex
	kept := map[string]mirror.Model{}
	return func(name string) (mirror.Model, error) {
		mu.Lock()
		defer mu.Unlock()
		if kept[name] == nil {
			// The name is never parsed, so it cannot change the provider or the address.
			m, err := models.Open(context.Background(), models.Spec{Provider: spec.Provider, Name: name, URL: spec.URL, Keyless: spec.Keyless}, opt)
			if err != nil {
				return nil, err
			}
			if len(kept) == most {
				clear(kept)
			}
			kept[name] = stack.Wrap(m, nil)
		}
		return kept[name], nil
	}
}

// blameRequest makes what a recording lacks the fault of the request.
func blameRequest(recording mirror.Model) mirror.Model {
	lacking := &mirror.InputError{Reason: "the server replays a recording; ask a question that it holds, for no more replies than it has, with method self or cot"}
	return mirror.ModelFunc(func(ctx context.Context, req mirror.Request) (mirror.Reply, error) {
		reply, err := recording.Complete(ctx, req)
		if errors.Is(err, replay.ErrNotRecorded) {
			err = errors.Join(lacking, mirror.ErrFatal)
		}
		return reply, err
	})
}

// requestLogger logs to standard error, as key=value pairs or as JSON.
func (a *app) requestLogger(json bool) *slog.Logger {
	if !json {
		return slog.New(slog.NewTextHandler(a.err, nil))
	}
	return slog.New(slog.NewJSONHandler(a.err, nil))
}

// serveUntilDone serves until ctx ends, and then until the requests in hand have.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	// A server's live heap is so small that it would be collected many times a
	// second. This is never touched, and makes the collector wait for more garbage.
	defer runtime.KeepAlive(make([]byte, 24<<20))
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	logger.Info("finishing the requests in hand; a second signal ends at once")
	return server.Shutdown(context.WithoutCancel(ctx))
}
