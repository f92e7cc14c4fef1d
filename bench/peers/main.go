//go:build linux

// Peers measures mirror serve beside other voting proxies, and beside a bare Go
// client that makes the same calls. Each is a process of its own, and all call
// one stand-in upstream on loopback. Run it from the module's root:
//
//	go run ./bench/peers -install
//
// A peer that is not installed under .tools is left out. CPU and memory come
// from /proc, so it runs on Linux only.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	install  = flag.Bool("install", false, "install the peers from PyPI into .tools first")
	only     = flag.String("only", "", "measure just these, such as floor,mirror")
	samples  = flag.Int("samples", 10, "replies in each vote, at least 3")
	span     = flag.Duration("time", 5*time.Second, "length of each round")
	rounds   = flag.Int("rounds", 5, "rounds of latency and of throughput")
	inFlight = flag.Int("in-flight", 16, "votes in flight while measuring throughput")
	crowd    = flag.Int("crowd", 1000, "votes held in flight to measure memory; 0 skips that")

	role     = flag.String("role", "", "for child processes: upstream or floor")
	listen   = flag.String("listen", "", "for child processes: the address to serve")
	upstream = flag.String("upstream", "", "for child processes: the upstream's address")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	var err error
	switch {
	case *samples < 3 || *rounds < 1 || *inFlight < 1 || *crowd < 0 || *span <= 0:
		err = errors.New("-samples must be at least 3, and -rounds, -in-flight and -time above 0")
	case *role == "upstream":
		err = serveUpstream(*listen)
	case *role == "floor":
		err = serveFloor(*listen, *upstream)
	default:
		err = run()
	}
	if err != nil {
		log.Fatalln("peers:", err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if _, err := os.Stat("cmd/mirror"); err != nil {
		return errors.New("cmd/mirror is not here; run this from the module's root")
	}
	if err := shareFileLimit(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "mirror-peers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	model, err := start(ctx, dir, "upstream", func(address string) []string { return self("upstream", address) })
	if err != nil {
		return err
	}
	defer model.stop()

	var entries []*entry
	for _, c := range contenders(dir, model.url) {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), c.name) {
			continue
		}
		switch err := c.prepare(ctx); {
		case errors.Is(err, errNotInstalled):
			log.Printf("%s is left out: %v", c.name, err)
			continue
		case err != nil:
			return fmt.Errorf("%s: %w", c.name, err)
		}
		p, err := start(ctx, dir, c.name, c.command)
		if err != nil {
			return err
		}
		defer p.stop()
		entries = append(entries, &entry{contender: c, process: p, model: model})
	}
	if len(entries) == 0 {
		return errors.New("nothing to measure; -only takes floor, mirror, its-hub and optillm")
	}

	// Contenders take turns within each round, so that a drift in the machine's
	// speed touches all alike.
	steps := []func(*entry, context.Context) error{(*entry).warmUp}
	for range *rounds {
		steps = append(steps, (*entry).measureLatency, (*entry).measureThroughput)
	}
	if *crowd > 0 {
		steps = append(steps, (*entry).measureCrowd)
	}
	for i, step := range steps {
		log.Printf("step %d of %d", i+1, len(steps))
		for _, e := range entries {
			if err := step(e, ctx); err != nil {
				return fmt.Errorf("%s: %w\n%s", e.name, err, e.lastWords())
			}
		}
	}
	report(os.Stdout, entries)
	return nil
}
