package mirror

import (
	"cmp"
	"reflect"
	"time"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
)

// Config configures a [Solver]. It needs a Model or a Panel, and nothing else.
type Config struct {
	// Model answers and reflects.
	Model Model
	// Panel replaces Model with voters that take turns in the order given and
	// share one checklist. No vote stops early before each has replied.
	Panel []Voter
	// Reflector, if it has a Model, reflects in place of the first voter.
	Reflector Voter

	Settings

	// Examples, if set, are labelled rows, of which each question is shown the
	// [Settings.Shots] that are most like it.
	Examples *Examples

	// Seed decides every call's seed. Given the same replies, equal seeds give
	// equal results, whatever order the replies arrive in.
	Seed int64

	// Profile calibrates the confidence, sets the threshold for abstaining and
	// supplies the Settings. It holds only for the models it was fitted on,
	// which a Solver cannot tell from others. A conversation unlike those it was
	// fitted on gets an uncalibrated result, which abstains under a guarantee.
	Profile *calibrate.Profile
	// Strict refuses such a conversation, if a system message or a field such as
	// "top_p" is what sets it apart.
	Strict bool
	// MinConfidence makes a result with less confidence abstain.
	MinConfidence float64
	// Then, if set, answers afresh the questions on which this vote abstains, and
	// so needs a Profile or a MinConfidence here. Where it is silent, it takes
	// over from this vote, as [Config.Inherit] says.
	Then *Config

	// Deadline, if not 0, cuts a vote short after that long. The result is the
	// best answer so far, uncalibrated. To fail instead, use the context.
	Deadline time.Duration
	// TokenLimit, if not 0, cuts a vote short in the same way once it has used
	// that many tokens. The calls in flight may take it over.
	TokenLimit int

	// Trace keeps every call in the result.
	Trace bool
	// Observe, if set, is told of each call as it is counted, with the result so
	// far. It runs on the goroutine that asked the question.
	Observe func(call Call, sofar Result)

	// settled says that the Settings have taken over all that they will, so that
	// a zero among them is meant.
	settled bool
}

// A Voter is a model with the name that results give it.
type Voter struct {
	Name  string
	Model Model
}

// Resolve checks c, and returns it as it is in force: with the profile and the
// defaults applied, a Panel in place of a Model, and Then resolved too. It needs no
// models, so a Voter's Model may be nil. Resolving the result again changes nothing.
// Its error is an [*InputError].
func (c Config) Resolve() (Config, error) {
	if c.Model != nil && len(c.Panel) > 0 {
		return Config{}, llm.Refuse("", "give a Model or a Panel, not both")
	}
	if len(c.Panel) == 0 {
		c.Panel = []Voter{{Model: c.Model}}
		c.Model = nil
	}

	if c.Profile != nil {
		fitted, err := c.under(c.Profile)
		if err != nil {
			return Config{}, err
		}
		c.Settings = fitted
	}
	c.Settings = c.withDefaults()
	if err := c.check(); err != nil {
		return Config{}, err
	}
	if c.Method == MethodCoT {
		c.Samples = 1
	}
	c, err := c.resolveExamples()
	if err != nil {
		return Config{}, err
	}
	if err := cmp.Or(c.checkPanel(), c.checkLimits()); err != nil {
		return Config{}, err
	}
	c.settled = true

	if c.Then != nil {
		second, err := c.resolveThen()
		if err != nil {
			return Config{}, err
		}
		c.Then = &second
	}
	return c, nil
}

func (c Config) checkPanel() error {
	switch voters := len(c.Panel); {
	case c.Method == MethodCoT && voters > 1:
		return llm.Refuse("method", "cot takes one reply, so it cannot hear a panel; use self or mirror")
	case c.Swap != nil && c.Samples < c.seats() && c.Method != MethodCoT: // which is the baseline of one order
		return llm.Refuse("swap",
			"takes at least %d replies, so that each voter sees both orders; raise samples", c.seats())
	case c.Samples < voters:
		return llm.Refuse("samples", "must be at least %d, so that each voter replies", voters)
	case c.Profile != nil && len(c.Profile.Models) > 0 && len(c.Profile.Models) != voters:
		return llm.Refuse("profile",
			"was fitted on %d voters, not %d; use the same, or fit a new profile", len(c.Profile.Models), voters)
	}
	return nil
}

func (c Config) checkLimits() error {
	switch {
	case !(c.MinConfidence >= 0 && c.MinConfidence <= 1):
		return llm.Refuse("min_confidence", "must be from 0 to 1, not %v", c.MinConfidence)
	case c.Deadline < 0:
		return llm.Refuse("deadline", "must not be negative")
	case c.TokenLimit < 0:
		return llm.Refuse("token_limit", "must not be negative")
	}
	return nil
}

func (c Config) resolveThen() (Config, error) {
	switch {
	case c.Profile == nil && c.MinConfidence == 0:
		return Config{}, llm.Refuse("then", "takes the questions that abstain, and without a threshold "+
			"hardly any do; give a profile or a minimum confidence")
	case c.Then.Then != nil:
		return Config{}, llm.Refuse("then", "names one that hands on in its turn; keep to a chain of two")
	}
	second, err := c.Then.Inherit(c).Resolve()
	if err != nil {
		return Config{}, refuseThen(err)
	}
	return second, nil
}

func refuseThen(cause error) error { return llm.Refuse("then", "cannot answer: %v", cause) }

// Inherit returns c as the second vote after first, which should be resolved.
//
// Where c is silent, it takes over the seed, the limits and the tracing. Unless it has
// a Profile, it also takes over each setting that describes the question or its answer:
// System, AsIs, the Format, Descriptions, Free, Swap, Examples and Shots. It leaves out
// settings that cannot go with its own, such as choices where it asks for a number. They are
// taken over only once, and never by a resolved Config, so one that is cleared afterwards stays so.
func (c Config) Inherit(first Config) Config {
	if c.Profile == nil && !c.settled {
		c.Settings = c.inherit(first.Settings)
		c.Examples = cmp.Or(c.Examples, first.Examples)
	}
	c.settled = true

	c.Seed = cmp.Or(c.Seed, first.Seed)
	c.Deadline = cmp.Or(c.Deadline, first.Deadline)
	c.TokenLimit = cmp.Or(c.TokenLimit, first.TokenLimit)
	c.Strict = c.Strict || first.Strict
	c.Trace = first.Trace
	if c.Observe == nil {
		c.Observe = first.Observe
	}
	return c
}

func (s Settings) inherit(first Settings) Settings {
	s.System = cmp.Or(s.System, first.System)
	s.AsIs = s.AsIs || first.AsIs
	s.Shots = cmp.Or(s.Shots, first.Shots)
	s.DayFirst = s.DayFirst || first.DayFirst
	s.Pattern = cmp.Or(s.Pattern, first.Pattern)
	ownChoices := s.Choices != nil

	// The order matters: each setting comes after those that it needs.
	for _, take := range []func(s *Settings){
		func(s *Settings) { s.Choices = listOr(s.Choices, first.Choices) },
		func(s *Settings) { s.Scale = cmp.Or(s.Scale, first.Scale) },
		func(s *Settings) { s.Schema = listOr(s.Schema, first.Schema) },
		func(s *Settings) { s.Kind = cmp.Or(s.Kind, first.Kind) },
		func(s *Settings) { s.Multi = s.Multi || first.Multi },
		func(s *Settings) { s.Swap = listOr(s.Swap, first.Swap) },
		func(s *Settings) { s.Free = listOr(s.Free, first.Free) },
	} {
		tried := s
		take(&tried)
		if tried.fitTogether(s) {
			s = tried
		}
	}
	if !ownChoices && s.Choices != nil && s.Descriptions == nil {
		s.Descriptions = first.Descriptions
	}
	return s
}

// fitTogether reports whether s describes a valid answer, or at least has no fault
// that the settings before it did not have.
func (s Settings) fitTogether(before Settings) bool {
	err := s.checkAnswer()
	return err == nil || reflect.DeepEqual(err, before.checkAnswer())
}

func listOr[List ~[]E, E any](own, other List) List {
	if own == nil {
		return other
	}
	return own
}

// withFormat returns a resolved Config for answers of another format, to be resolved
// again. A second vote follows it if it asked for the same as the first.
func (c Config) withFormat(f answer.Format) Config {
	if c.Then != nil && c.Then.Profile == nil && reflect.DeepEqual(c.Then.Format, c.Format) {
		c.Then = new(c.Then.withFormat(f))
	}
	c.Prompts = prompt.Without(c.Prompts, c.defaultPrompts())
	c.Format = f
	c.Descriptions = nil
	return c
}

// seats returns how many replies it takes to hear each voter, in each order of a pair.
func (c Config) seats() int { return len(c.Panel) * max(1, len(c.Swap)) }
