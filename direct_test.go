package mirror_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
)

// written returns a reply from its tokens, which ; separates. Each is a list of
// TEXT=PROBABILITY, which | separates, and of which the first was written.
func written(tokens string) (r mirror.Reply) {
	for place := range strings.SplitSeq(tokens, ";") {
		var top []mirror.Token
		for token := range strings.SplitSeq(place, "|") {
			text, number, _ := strings.Cut(token, "=")
			p, _ := strconv.ParseFloat(number, 64)
			top = append(top, mirror.Token{Text: text, Logprob: max(math.Log(p), -9999)})
		}
		r.Text += top[0].Text
		r.Logprobs = append(r.Logprobs, mirror.Token{Text: top[0].Text, Logprob: top[0].Logprob, Top: top})
	}
	return r
}

// probed is a model that gives first where it is asked for log-probabilities, and else the text later.
func probed(first mirror.Reply, later string) mirror.Model {
	return mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
		if req.Logprobs > 0 {
			return first, nil
		}
		return mirror.Reply{Text: later}, nil
	})
}

func direct(labels string) mirror.Settings {
	return mirror.Settings{Method: mirror.MethodDirect, Format: answer.Format{Choices: strings.Split(labels, ",")}}
}

type chances = map[string]float64

var roughly = cmpopts.EquateApprox(0, 1e-9)

func TestDirectProbabilities(t *testing.T) {
	for name, c := range map[string]struct {
		labels, tokens, answer string
		want                   chances
	}{
		"spellings add up": {
			"spam,ham", "ham=.4|spam=.3| Spam=.2|SPAM=.1", "spam", chances{"spam": .6, "ham": .4},
		},
		"other words count against all": {"spam,ham", "spam=.6|ham=.2|Well=.2", "spam", chances{"spam": .6, "ham": .2}},
		"what is not listed stays in":   {"a1,b1,c1", "a1=.5|b1=.2", "a1", chances{"a1": .5, "b1": .2, "c1": 0}},
		"several tokens": {
			"billing,delivery", "bill=.8|del=.2;ing=1", "billing", chances{"billing": .8, "delivery": .2},
		},
		"a turn to no label": {
			"billing,delivery", "bill=.8|del=.2;ing=.75|board=.25", "billing",
			chances{"billing": .6, "delivery": .2},
		},
		"a shared first token": {
			"card_lost,card_late,refund",
			"card=.5|refund=.4|Card=.1;_lost=.6|_late=.4",
			"refund",
			chances{"card_lost": .36, "card_late": .24, "refund": .4},
		},
		"rivals that share one": {"card_lost,card_late,refund", "refund=.7|card=.3", "refund", chances{"refund": .7}},
		"a label inside another": {
			"card,card lost", "card=1;=.7| lost=.3", "card", chances{"card": .7, "card lost": .3},
		},
		"unlike parts of a character": {"相关,无关", "=.52|=.48;相=1;关=1", "相关", chances{"相关": .52, "无关": 0}},
		"1 beside 10":                 {"1,10", "1=.7|10=.3", "1", chances{"1": .7, "10": .3}},
		"dressing": {
			"spam,ham", "<think>=1;\n=1;</think>=1;**=.8|ham=.2;spam=.75|ham=.25;**=1", "spam",
			chances{"spam": .6, "ham": .4},
		},
		"a sign after a label":    {"C,Go", "C=.6|C#=.3|Go=.1", "C", chances{"C": .6, "Go": .1}},
		"a label that may go on":  {"C,Go", "C=.9|Go=.1;\n=.6|++=.3|obol=.1", "C", chances{"C": .54, "Go": .1}},
		"the ends of a label":     {"C,Go", "C=.9|Go=.1;=.5|.=.3|\n=.2", "C", chances{"C": .9, "Go": .1}},
		"the opening of sentence": {"theft,other", "other=.6|The=.4", "other", chances{"theft": 0, "other": .6}},
		"under half on labels":    {"spam,ham", "spam=.3|Well=.29|Hmm=.29|ham=.1", "", nil},
		"a label's word, misused": {"yes,no", "No=.9|Yes=.1; idea=1", "", nil},
	} {
		r := solve(t, mirror.Config{Model: probed(written(c.tokens), "?"), Settings: direct(c.labels)})
		if diff := cmp.Diff(c.want, r.Probabilities, roughly); diff != "" || r.Answer != c.answer ||
			r.Confidence != r.Probabilities[c.answer] ||
			r.Usage.Calls != 1 || r.Reply != c.answer || (len(r.Warnings) == 0) != (c.answer != "") {
			t.Errorf("%s: got %+v (-want +got):\n%s", name, r, diff)
		}
	}
}

func TestDirectVotesWhereItCannotWeigh(t *testing.T) {
	with := func(r mirror.Reply, change func(*mirror.Reply)) mirror.Reply { change(&r); return r }
	sure := written("spam=.99|ham=.01")
	for name, c := range map[string]struct {
		first   mirror.Reply
		warning string
		calls   int
	}{
		"none given":        {mirror.Reply{Text: "spam"}, "no usable", 4},
		"only 0 and -9999":  {written("spam=1|ham=0"), "no usable", 4},
		"more than certain": {written("spam=.9|ham=.9"), "no usable", 4},
		"of another text": {
			with(sure, func(r *mirror.Reply) { r.Logprobs = written("Let=.9;us=1").Logprobs }), "no usable", 4,
		},
		"thinking in tags":   {written("<think>=1;Hm=.5;</think>=1;spam=.99"), "thought", 4},
		"thinking apart":     {with(sure, func(r *mirror.Reply) { r.Reasoning = "Hm." }), "thought", 4},
		"thinking in secret": {with(sure, func(r *mirror.Reply) { r.ReasoningTokens = 9 }), "thought", 4},
		"cut while thinking": {
			with(written("<think>=1;Hm=.5"), func(r *mirror.Reply) { r.Unfinished = "length" }), "thought", 5,
		},
		"rivals could lead":   {written("spam=.3|ham=.7"), "begin alike", 4},
		"the end is not told": {written("ham=.9|spam=.1"), "begin alike", 7},
	} {
		r := solve(t, mirror.Config{Model: probed(c.first, "spam"), Settings: direct("spam,ham,ham salad")})
		if r.Answer != "spam" || r.Probabilities != nil || r.Confidence > 5.0/6 || r.Usage.Calls != c.calls ||
			len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], c.warning) {
			t.Errorf("%s: got %q at %v after %d calls, with %v and %q",
				name, r.Answer, r.Confidence, r.Usage.Calls, r.Probabilities, r.Warnings)
		}
	}
}

func TestDirectTakesACutReply(t *testing.T) {
	for _, tokens := range []string{"billing=.8|del=.2;\n=1;It=1", "bill=.8|del=.2"} {
		first := written(tokens)
		first.Unfinished = "length"
		r := solve(t, mirror.Config{Model: probed(first, "?"), Settings: direct("billing,delivery")})
		if math.Abs(r.Confidence-.8) > 1e-9 || len(r.Warnings) > 0 {
			t.Errorf("%q: got %+v", tokens, r)
		}
	}
}

func TestDirectKinds(t *testing.T) {
	for _, c := range []struct {
		format           answer.Format
		question, tokens string
		want             chances
	}{
		{answer.Format{Kind: answer.YesNo}, "Cork sinks.", "No=.9|Yes=.1", chances{"yes": .1, "no": .9}},
		{answer.Format{}, "Does cork sink?", "No=.9|Yes=.1", chances{"yes": .1, "no": .9}},
		{answer.Format{}, "Which sinks?\nA. cork\nB. lead", "B=.6|A=.2|C=.2", chances{"A": .2, "B": .6}},
		{answer.Format{Scale: "1-3"}, "Rate it.", "3=.5|2=.3|1=.2", chances{"1": .2, "2": .3, "3": .5}},
	} {
		s := newSolver(t, mirror.Config{
			Model:    probed(written(c.tokens), "?"),
			Settings: mirror.Settings{Method: mirror.MethodDirect, Format: c.format},
		})
		r, err := s.Ask(t.Context(), c.question)
		if diff := cmp.Diff(c.want, r.Probabilities, roughly); err != nil || diff != "" {
			t.Errorf("%q: error %v (-want +got):\n%s", c.question, err, diff)
		}
	}
	for _, open := range []answer.Format{{}, {Kind: answer.Number}, {Choices: []string{"a", "b"}, Multi: true}} {
		s, err := mirror.New(mirror.Config{
			Model:    play(""),
			Settings: mirror.Settings{Method: mirror.MethodDirect, Format: open},
		})
		if err == nil {
			_, err = s.Ask(t.Context(), question)
		}
		if e, ok := errors.AsType[*mirror.InputError](err); !ok || e.Name != "method" {
			t.Errorf("%+v: error = %v", open, err)
		}
	}
}

func TestDirectTakesTheMean(t *testing.T) {
	t.Run("of a panel", func(t *testing.T) {
		panel := []mirror.Voter{
			{Model: probed(written("a1=.6|c1=.4"), "?")},
			{Model: probed(written("b1=.55|c1=.45"), "?")},
		}
		r := solve(t, mirror.Config{Panel: panel, Settings: direct("a1,b1,c1"), MinConfidence: .9})
		diff := cmp.Diff(chances{"a1": .3, "b1": .275, "c1": .425}, r.Probabilities, roughly)
		if diff != "" || r.Answer != "c1" || r.Usage.Calls != 2 || !r.Abstained || len(r.Warnings) > 0 {
			t.Errorf("got %+v (-want +got):\n%s", r, diff)
		}
	})
	t.Run("of both orders", func(t *testing.T) {
		settings := direct("A,B,tie")
		settings.Swap = []string{"a", "b"}
		byOrder := mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
			return written([]string{"A=.8|B=.1|tie=.1", "A=.6|B=.3|tie=.1"}[req.Index]), nil
		})
		config := mirror.Config{Model: byOrder, Settings: settings}
		r, err := newSolver(t, config).AskPair(t.Context(), "x or y?", "y or x?")
		diff := cmp.Diff(chances{"A": .55, "B": .35, "tie": .1}, r.Probabilities, roughly)
		if err != nil || diff != "" || r.Flipped == nil || !*r.Flipped {
			t.Errorf("error %v, result %+v (-want +got):\n%s", err, r, diff)
		}
	})
}

func TestDirectAsksAgainAfterAFailure(t *testing.T) {
	var asked []int
	flaky := mirror.ModelFunc(func(_ context.Context, req mirror.Request) (mirror.Reply, error) {
		asked = append(asked, req.Logprobs)
		if req.Index == 0 {
			return mirror.Reply{}, errScripted
		}
		return written("spam=.9|ham=.1"), nil
	})
	r := solve(t, mirror.Config{Model: flaky, Settings: direct("spam,ham")})
	if r.Probabilities == nil || r.Failed != 1 || len(asked) != 2 || slices.Contains(asked, 0) {
		t.Errorf("got %+v after asking for %v tokens", r, asked)
	}
}

func TestDirectProfileKeepsToItsScale(t *testing.T) {
	for _, voted := range []bool{false, true} {
		profile := profileOf(t, direct("spam,ham"))
		profile.Voted = voted
		for weighed, first := range map[bool]mirror.Reply{true: written("spam=.9|ham=.1"), false: {Text: "spam"}} {
			r := solve(t, mirror.Config{Model: probed(first, "spam"), Profile: profile})
			if r.Calibrated != (weighed != voted) || r.Abstained == r.Calibrated {
				t.Errorf("fitted on votes: %t, given probabilities: %t: got %+v", voted, weighed, r)
			}
		}
	}
}
