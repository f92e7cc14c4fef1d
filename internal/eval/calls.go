package eval

import (
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/vote"
)

// callCounts say what came of the calls in some traces.
type callCounts struct {
	// Of the replies that were asked for, some were lost, cut off, or held no answer.
	replies, lostReplies, cutOff, answerless int
	// Of the reflections, some were lost, gave a checklist, or said only that nothing differs.
	reflections, lostReflections, checklists, noDifference int
	// The others are calls about replies, such as restatements and comparisons.
	others, lostOthers int
}

func countCalls(trace []mirror.Call) callCounts {
	var c callCounts
	for _, call := range trace {
		switch {
		case isReply(call):
			c.addReply(call)
		case call.Purpose == mirror.PurposeReflect:
			c.addReflection(call)
		default:
			c.others++
			if call.Error != "" {
				c.lostOthers++
			}
		}
	}
	return c
}

func (c *callCounts) addReply(call mirror.Call) {
	c.replies++
	switch {
	case call.Answer != "":
	case call.Error != "":
		c.lostReplies++
	case call.Unfinished != "":
		c.cutOff++
	default:
		c.answerless++
	}
}

func (c *callCounts) addReflection(call mirror.Call) {
	c.reflections++
	switch {
	case call.Error != "":
		c.lostReflections++
	case call.Checklist != "":
		c.checklists++
	case strings.Contains(answer.Visible(call.Text), "<STOP!>"):
		c.noDifference++
	}
}

func (c *callCounts) add(other callCounts) {
	c.replies += other.replies
	c.lostReplies += other.lostReplies
	c.cutOff += other.cutOff
	c.answerless += other.answerless
	c.reflections += other.reflections
	c.lostReflections += other.lostReflections
	c.checklists += other.checklists
	c.noDifference += other.noDifference
	c.others += other.others
	c.lostOthers += other.lostOthers
}

// halfMissing reports whether half of the replies or more were lost or cut off.
func (c *callCounts) halfMissing() bool { return ratio(c.lostReplies+c.cutOff, c.replies) >= half }

// wasted counts the reflections that came, and were of no use.
func (c *callCounts) wasted() int {
	return c.reflections - c.lostReflections - c.checklists - c.noDifference
}

// isReply reports whether a call asked the question itself.
func isReply(call mirror.Call) bool {
	return call.Purpose == mirror.PurposeSample || call.Purpose == mirror.PurposeGuided
}

// tallyOf counts the replies of a trace from one index up to another.
func tallyOf(trace []mirror.Call, from, to int) *vote.Tally {
	tally := new(vote.Tally)
	for _, call := range trace {
		if isReply(call) && from <= call.Index && call.Index < to && call.Answer != "" {
			tally.Add(call.Answer, call.Answer) // an answer has one spelling in a trace
		}
	}
	return tally
}

// copied reports whether half of a vote's replies or more were copies of another.
// Results of the first releases say so only in a warning.
func copied(r mirror.Result) bool {
	warned := slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "byte-identical") })
	return warned || ratio(r.Repeated, r.Samples) >= half
}
