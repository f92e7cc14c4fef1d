package mirror

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/internal/kind"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/prompt"
	"github.com/mirror/mirror/vote"
)

// A Method is a way to reach an answer.
type Method string

// The methods.
const (
	// MethodMirror votes, and reflects on replies that disagree (Mirror-Consistency).
	MethodMirror Method = "mirror"
	// MethodSelf votes among independent replies (Self-Consistency).
	MethodSelf Method = "self"
	// MethodCoT takes one step-by-step reply (chain of thought).
	MethodCoT Method = "cot"
	// MethodDirect answers a closed question in one short call to each voter, and
	// takes its confidence from the log-probabilities. Where those are missing or
	// unclear, it votes on short replies as [MethodSelf] does, and warns.
	MethodDirect Method = "direct"
)

// A ReflectMode says which replies [MethodMirror] reflects on.
type ReflectMode string

// The modes of reflection.
const (
	// ReflectDissent reflects on a wave's first reply that disagrees with the
	// majority, provided that more replies will follow.
	ReflectDissent ReflectMode = "dissent"
	// ReflectAlways reflects on every reply after the first, in waves of one.
	ReflectAlways ReflectMode = "always"
)

// A RestateMode says whether the model is asked about what the rules cannot settle.
type RestateMode string

// The modes of restating.
const (
	// RestateUnsure makes one short call for each reply of which the reader's
	// rules are unsure, to ask the model that wrote it what it answered. It also
	// has the model compare answers that may be the same in other words.
	RestateUnsure RestateMode = "unsure"
	// RestateNever makes neither call. The rules' best guess then votes, a number
	// disagrees with itself in other words, and prose goes by its wording.
	RestateNever RestateMode = "never"
)

// Prompts are the templates of three kinds of call. Sample asks for a reply to
// [QUESTION], and Guided for one that heeds [CHECKLIST]. Reflect asks how
// [CUR-RESPONSE] differs from [PRE-MAJORITY-VOTE]: the model answers <STOP!>, or
// writes <CHECKING> and a checklist to replace [PRE-CHECKLIST]. Slots are filled in
// one pass, so a question that holds a slot's name stays as it is.
type Prompts = prompt.Prompts

// Settings are everything that shapes a vote, but for the models and the seed.
// A zero field takes its value from the profile if there is one, and otherwise
// the default given here.
type Settings struct {
	// Method defaults to [MethodMirror].
	Method Method `json:"method,omitempty"`
	// Samples is the most replies to draw, up to 1,000. It defaults to 10,
	// and is 1 for [MethodCoT].
	Samples int `json:"samples,omitempty"`
	// Stop defaults to [vote.Beta].
	Stop vote.Rule `json:"stop,omitempty"`
	// Wave is the most replies that [MethodMirror] draws at once, with one
	// checklist. It defaults to 4, or to 1 under [ReflectAlways].
	Wave int `json:"wave,omitempty"`
	// Reflect defaults to [ReflectDissent].
	Reflect ReflectMode `json:"reflect,omitempty"`
	// Restate defaults to [RestateUnsure].
	Restate RestateMode `json:"restate,omitempty"`
	// Temperature is from 0 to 2, and defaults to 0.7.
	Temperature *float64 `json:"temperature,omitempty"`
	// MaxTokens caps each reply. By default the model's own cap holds.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Params are further fields of every request, such as "reasoning_effort". One
	// that a question has in its Extra stays as that has it. A field that changes no
	// reply, such as "service_tier", is no part of a profile. Those that a Solver
	// sets itself, such as "seed", are refused.
	Params map[string]any `json:"param,omitempty"`
	// System is a system prompt to put before the conversation.
	System string `json:"system,omitempty"`
	// Format says how to read answers. By default each reply shows its kind.
	answer.Format
	// Descriptions tell the model what some of the Choices mean, by label.
	Descriptions map[string]string `json:"descriptions,omitempty"`
	// Free names the fields of a record that cast no vote, by name or by JSON
	// Pointer. By default they are the strings at its top that are named reason,
	// explanation or the like. The lone name "none" makes all fields vote.
	Free []string `json:"free,omitempty"`
	// Swap names the two of a pair, such as their columns, that is judged in both
	// orders by [Solver.AskPair]. The first two Choices must stand for them.
	Swap []string `json:"swap,omitempty"`
	// Shots is how many of [Config.Examples] a question is shown, up to 100. It defaults to 5.
	Shots int `json:"shots,omitempty"`
	// ExamplesDigest is that of those examples, by which a profile knows them. [Config.Resolve] sets it.
	ExamplesDigest string `json:"examples,omitempty"`
	// AsIs adds nothing to the question for a first reply, and only the checklist
	// for a guided one.
	AsIs bool `json:"as_is,omitempty"`
	// Prompts default to ones that suit the Format.
	Prompts Prompts `json:"prompts,omitzero"`
}

// Paper returns the settings of the paper's experiment, under which a
// question takes 19 calls, one after another.
func Paper() Settings {
	return Settings{
		Samples:     10,
		Stop:        vote.Never,
		Wave:        1,
		Reflect:     ReflectAlways,
		Temperature: new(0.4),
		MaxTokens:   1024,
	}
}

// Grade reports whether the answer of r, a result under these settings, is the known
// one. ok is false if the known answer is none that could be given, or holds only free
// and text fields. A number is wrong if it has other words than the known one, or a sentence
// that says their opposite. A record is right if all of its other fields are, and prose if it
// holds the words of the known answer, together and in order.
func (s Settings) Grade(question string, r Result, known string) (right, ok bool) {
	return s.kind().Grade(question, r.given(), known)
}

// GradeFields says, by JSON Pointer, which fields of a known record the answer of r
// has right. It leaves out free and text fields, and those of the schema that the
// known record lacks: to say that a field must be absent, give it as null.
func (s Settings) GradeFields(r Result, known string) map[string]bool {
	return kind.GradeFields(s.Format, s.Free, r.given(), known)
}

func (s Settings) kind() kind.Kind { return kind.Of(s.Format, s.Free) }

const defaultTemperature = 0.7

// withDefaults fills in every zero field that has a default.
func (s Settings) withDefaults() Settings {
	s.Method = cmp.Or(s.Method, MethodMirror)
	s.Samples = cmp.Or(s.Samples, 10)
	s.Stop = cmp.Or(s.Stop, vote.Beta)
	s.Reflect = cmp.Or(s.Reflect, ReflectDissent)
	if s.Reflect == ReflectAlways {
		s.Wave = cmp.Or(s.Wave, 1)
	}
	s.Wave = cmp.Or(s.Wave, 4)
	s.Restate = cmp.Or(s.Restate, RestateUnsure)
	s.Temperature = cmp.Or(s.Temperature, new(defaultTemperature))
	s.Format = kind.Resolve(s.Format)
	s.Prompts = prompt.Or(s.Prompts, s.defaultPrompts())
	return s
}

func (s Settings) defaultPrompts() Prompts {
	if s.AsIs {
		return prompt.Plain()
	}
	return s.kind().Prompts(s.Method == MethodDirect)
}

// check validates settings whose defaults are filled in.
func (s Settings) check() error {
	return cmp.Or(
		s.checkNumbers(),
		oneOf("method", s.Method, MethodMirror, MethodSelf, MethodCoT, MethodDirect),
		oneOf("stop", s.Stop, vote.Beta, vote.Decided, vote.Never),
		oneOf("reflect", s.Reflect, ReflectDissent, ReflectAlways),
		oneOf("restate", s.Restate, RestateUnsure, RestateNever),
		llm.CheckParams(s.Params),
		prompt.Check(s.Prompts),
		s.checkAnswer(),
		s.checkDirect(),
	)
}

func (s Settings) checkNumbers() error {
	switch t := *s.Temperature; {
	case s.Samples < 1 || s.Samples > llm.MaxSamples:
		return llm.Refuse("samples", "must be from 1 to %d, not %d", llm.MaxSamples, s.Samples)
	case s.Wave < 1:
		return llm.Refuse("wave", "must be 1 or more, not %d", s.Wave)
	case s.Wave > 1 && s.Reflect == ReflectAlways && s.Method == MethodMirror:
		return llm.Refuse("wave", "must be 1 when reflect is %q, not %d; set reflect to %q for wider waves",
			ReflectAlways, s.Wave, ReflectDissent)
	case !(t >= 0 && t <= 2):
		return llm.Refuse("temperature", "must be from 0 to 2, not %v", t)
	case s.MaxTokens < 0:
		return llm.Refuse("max_tokens", "must be 1 or more, not %d", s.MaxTokens)
	}
	return nil
}

// checkAnswer validates the settings that describe an answer.
func (s Settings) checkAnswer() error {
	if err := s.kind().Check(); err != nil {
		return err
	}
	for _, label := range slices.Sorted(maps.Keys(s.Descriptions)) {
		if !slices.Contains(s.Choices, label) {
			return llm.Refuse("descriptions",
				"has the label %q, which is not among the choices; spell it as they do", label)
		}
	}
	switch {
	case s.Swap == nil:
	case len(s.Swap) != 2 || strings.EqualFold(s.Swap[0], s.Swap[1]):
		return llm.Refuse("swap", "must name two different columns, as in a,b")
	case len(s.Choices) < 2 || s.Multi:
		return llm.Refuse("swap",
			"needs one answer among choices, of which the first two stand for the two columns, as in A,B,tie")
	}
	return nil
}

// checkDirect refuses the method direct where no question can be closed.
func (s Settings) checkDirect() error {
	if s.Method != MethodDirect {
		return nil
	}
	if traits := s.kind().Traits(); !traits.Closed && !traits.Undecided {
		return kind.ErrOpen
	}
	return nil
}

func oneOf[T ~string](name string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	var names []string
	for _, a := range allowed {
		names = append(names, string(a))
	}
	return llm.Refuse(name, "must be one of %s, not %q", strings.Join(names, ", "), value)
}
