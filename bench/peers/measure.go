//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"time"
)

const (
	// delay is how long each call takes while measuring latency. It is not 0, so
	// that calls made one after another show.
	delay = 10 * time.Millisecond
	// hold is how long the upstream keeps a crowd of votes waiting.
	hold = 5 * time.Second
	// maxVotes bounds a round.
	maxVotes = 1_000_000
)

// An entry is a running contender, and what has been measured of it.
type entry struct {
	contender
	*process
	model *process

	addedMs     []float64 // for each vote
	rates       []float64 // votes a second, for each round
	cpuMs       []float64 // per vote, for each round
	votes       int64
	work        work // for those votes
	peak        uint64
	crowdPeak   uint64
	crowdFailed int
}

// apply runs a load at a pace, and returns what the upstream did for it.
func (e *entry) apply(ctx context.Context, l load, p pace) (o outcome, w work, err error) {
	if err := post(ctx, e.model.url+"/pace", p, &w); err != nil {
		return o, w, err
	}
	if e.fields != nil {
		o = l.drive(ctx, func(ctx context.Context, id int) error { return askProxy(ctx, e.url, e.fields, id) })
	} else if err := post(ctx, e.url+"/load", l, &o); err != nil {
		return o, w, err
	}
	err = post(ctx, e.model.url+"/pace", pace{}, &w)
	return o, w, err
}

// applyEvenly is apply, but fails unless every vote succeeded and drew its samples.
func (e *entry) applyEvenly(ctx context.Context, l load, p pace) (outcome, error) {
	o, w, err := e.apply(ctx, l, p)
	votes := int64(len(o.Latencies))
	switch {
	case err != nil:
		return o, err
	case o.Failed > 0 || votes == 0:
		return o, fmt.Errorf("%d votes failed and %d succeeded: %s", o.Failed, votes, o.FirstError)
	case w.Replies != votes*int64(*samples):
		return o, fmt.Errorf("%d votes drew %d replies, not %d each", votes, w.Replies, *samples)
	}
	e.votes += votes
	e.work = work{e.work.Calls + w.Calls, e.work.Replies + w.Replies}
	return o, nil
}

func (e *entry) warmUp(ctx context.Context) error {
	if e.settings != nil {
		if err := post(ctx, e.url+"/configure", e.settings, &struct{}{}); err != nil {
			return err
		}
	}
	_, err := e.applyEvenly(ctx, load{*inFlight, 200, 2 * time.Second}, pace{})
	return err
}

func (e *entry) measureLatency(ctx context.Context) error {
	o, err := e.applyEvenly(ctx, load{1, maxVotes, *span}, pace{Delay: delay})
	for _, latency := range o.Latencies {
		e.addedMs = append(e.addedMs, 1000*(latency-delay).Seconds())
	}
	return err
}

func (e *entry) measureThroughput(ctx context.Context) error {
	before, _, err := e.usage()
	if err != nil {
		return err
	}
	o, err := e.applyEvenly(ctx, load{*inFlight, maxVotes, *span}, pace{})
	if err != nil {
		return err
	}
	after, peak, err := e.usage()
	votes := float64(len(o.Latencies))
	e.rates = append(e.rates, votes/o.Elapsed.Seconds())
	e.cpuMs = append(e.cpuMs, 1000*(after-before).Seconds()/votes)
	e.peak = peak
	return err
}

// measureCrowd sends all its votes while the upstream answers none, and then
// lets them finish. It comes last, since a process's peak never falls.
func (e *entry) measureCrowd(ctx context.Context) error {
	o, _, err := e.apply(ctx, load{*crowd, *crowd, hold}, pace{Until: time.Now().Add(hold)})
	if err != nil {
		return err
	}
	e.crowdFailed = *crowd - len(o.Latencies)
	if e.crowdFailed > 0 {
		log.Printf("%s failed %d of %d votes: %s", e.name, e.crowdFailed, *crowd, o.FirstError)
	}
	_, e.crowdPeak, err = e.usage()
	e.stop() // it may still be at work on votes that were given up
	return err
}
