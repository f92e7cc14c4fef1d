package task

import (
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/calibrate"
	"github.com/mirror/mirror/vote"
)

// Settings is the table of settings, in the order of the help. Flags, task files, eval's
// --compare, the proxy's options and the reference page all come from it.
var Settings = []*Setting{
	{
		Name: "name",
		Help: "a short name for tables and figures (default: the task file's, without its ending)",
		Use:  FileKey | CompareOption,
		Type: text(func(s *Spec) *string { return &s.Name }),
	},
	{
		Name:     "question-column",
		Help:     "the `COLUMN` that holds the question (default: by its name)",
		Use:      common,
		Type:     text(func(s *Spec) *string { return &s.Input.QuestionColumn }),
		Replaces: "template",
	},
	{
		Name: "answer-column",
		Help: "the `COLUMN` that holds the known answer, or none (default: by its name)",
		Use:  common,
		Type: text(func(s *Spec) *string { return &s.Input.AnswerColumn }),
	},
	{
		Name: "answer-index",
		Help: "known answers are indexes of options or labels from this `START`: 0, 1, or none if they are " +
			"texts (default: as the file shows)",
		Use:  FileFlag | FileKey,
		Type: word(func(s *Spec) *string { return &s.Input.AnswerIndex }, "0", "1", "none"),
	},
	{
		Name: "columns",
		Help: "the `NAMES` of the columns of a file that has no header, as in question,A,B,answer",
		Use:  FileFlag | FileKey,
		Type: columns(),
	},
	{
		Name: "separator",
		Help: "the `CHARACTER` between a file's cells, or tab (default: as the file shows)",
		Use:  FileFlag | FileKey,
		Type: separator(),
	},
	{
		Name: "sheet",
		Help: "the `NAME` of the workbook's sheet to read (default: the first that has the columns needed)",
		Use:  FileFlag | FileKey,
		Type: text(func(s *Spec) *string { return &s.Input.Sheet }),
	},
	{
		Name: "header-rows",
		Help: "the file's header takes `N` rows, as that of a survey's export may (default: one)",
		Use:  FileFlag | FileKey,
		Type: count(func(s *Spec) *int { return &s.Input.HeaderRows }).checked(checkHeaderRows),
	},
	{
		Name: "attach",
		Help: "the `COLUMN` that holds the path of each row's image, PDF or text, within the table's folder",
		Use:  FileFlag | FileKey,
		Type: text(func(s *Spec) *string { return &s.Input.Attach }),
	},
	{
		Name: "prefix",
		Help: "call the new columns `NAME`_answer and so on, and keep those of an earlier job (default: mirror)",
		Use:  FileFlag | FileKey,
		Type: text(func(s *Spec) *string { return &s.Input.Prefix }).checked(checkPrefix),
	},
	{
		Name:     "template",
		Help:     "make each question from this `TEXT`, with columns in braces: 'Is this spam? {body}'",
		Use:      common | Profiled,
		Type:     text(func(s *Spec) *string { return &s.Input.Template }).checked(checkTemplate),
		Replaces: "question-column",
	},
	{
		Name:  "model",
		Short: "m",
		Help: "`MODEL`: local, local/ORG/REPO, replay/PATH, openai/NAME, ollama/NAME… (default: " +
			"$MIRROR_MODEL, or local)",
		Use:  common | WorkerFlag | Profiled,
		Type: modelName("stringArray", func(s *Spec) *string { return &s.Models.First }),
	},
	{
		Name: "base-url",
		Help: "`URL` of the model's server, which then needs no key",
		Use:  common | WorkerFlag,
		Type: text(func(s *Spec) *string { return &s.Models.BaseURL }),
	},
	{
		Name: "with",
		Help: "another `MODEL` to vote; repeatable",
		Use:  common | CompareOption | Profiled,
		Type: panel(),
	},
	{
		Name: "reflector",
		Help: "the `MODEL` that reflects (default: the first)",
		Use:  common | CompareOption | Profiled,
		Type: modelName("string", func(s *Spec) *string { return &s.Models.Reflector }),
	},
	{
		Name: "method",
		Help: "`METHOD`: mirror (vote and reflect), self (vote), cot (one reply) or direct (one short call, " +
			"for a closed question)",
		Default: "mirror",
		Use:     shaping,
		Type:    word(func(s *Spec) *mirror.Method { return &s.Vote.Method }, "mirror", "self", "cot", "direct"),
	},
	{
		Name:    "samples",
		Short:   "n",
		Help:    "the most replies per question, up to 1000",
		Default: "10",
		Use:     shaping,
		Type:    count(func(s *Spec) *int { return &s.Vote.Samples }),
	},
	{
		Name:    "kind",
		Help:    "`KIND` of answer: auto, number, yesno, choice, date, math, text, json or prose (also for code)",
		Default: "auto",
		Use:     shaping | PartOfQuestion,
		Type: word(func(s *Spec) *answer.Kind { return &s.Vote.Kind },
			"auto", "number", "yesno", "choice", "date", "math", "text", "json", "prose"),
	},
	{
		Name: "choices",
		Help: "the only valid answers, as `a,b,c`; a task file can describe each",
		Use:  shaping | PartOfQuestion,
		Type: choices(),
	},
	{
		Name: "multi",
		Help: "take any number of the choices",
		Use:  shaping | PartOfQuestion,
		Type: toggle(func(s *Spec) *bool { return &s.Vote.Multi }),
	},
	{
		Name: "scale",
		Help: "take the median of ratings in this `RANGE`, such as 1-5",
		Use:  shaping | PartOfQuestion,
		Type: text(func(s *Spec) *string { return &s.Vote.Scale }).checked(checkScale),
	},
	{
		Name: "swap",
		Help: "judge a pair in both orders: two `COLUMNS` of the template, for which the first two choices stand",
		Use:  FileFlag | FileKey | Profiled | PartOfQuestion,
		Type: names("give the two columns, as in a,b", func(s *Spec) *[]string { return &s.Vote.Swap }),
	},
	{
		Name: "pattern",
		Help: "`REGEX` whose last match, or its first group, is the answer",
		Use:  shaping | CompareOption | PartOfQuestion,
		Type: text(func(s *Spec) *string { return &s.Vote.Pattern }).checked(checkPattern),
	},
	{
		Name: "schema",
		Help: "JSON Schema `FILE` that answers must follow; implies --kind json",
		Use:  shaping | PartOfQuestion,
		Type: schema(),
	},
	{
		Name: "free",
		Help: "the `FIELDS` of a record that cast no vote, by name or JSON Pointer, or none (default: long " +
			"texts, and those named reason, summary or the like)",
		Use:  shaping | PartOfQuestion,
		Type: names("give the names, as in a,b", func(s *Spec) *[]string { return &s.Vote.Free }),
	},
	{
		Name: "day-first",
		Help: "read 01/05/2021 as 1 May",
		Use:  shaping | PartOfQuestion,
		Type: toggle(func(s *Spec) *bool { return &s.Vote.DayFirst }),
	},
	{
		Name: "examples",
		Help: "show each question the labelled rows of this `FILE` that are most like it",
		Use:  common | CompareOption | PartOfQuestion,
		Type: examplesFile(),
	},
	{
		Name:    "shots",
		Help:    "how many examples each question is shown, up to 100",
		Default: "5",
		Use:     shaping | CompareOption | PartOfQuestion,
		Type:    count(func(s *Spec) *int { return &s.Vote.Shots }),
	},
	{
		Name:    "stop",
		Help:    "`RULE` for stopping early: beta (the lead is stable), decided or never",
		Default: "beta",
		Use:     shaping | CompareOption,
		Type:    word(func(s *Spec) *vote.Rule { return &s.Vote.Stop }, "beta", "decided", "never"),
	},
	{
		Name:    "wave",
		Help:    "the most replies drawn at once between reflections",
		Default: "4",
		Use:     shaping | CompareOption,
		Type:    count(func(s *Spec) *int { return &s.Vote.Wave }),
	},
	{
		Name:    "reflect",
		Help:    "`WHEN` to reflect: on dissent, or always",
		Default: "dissent",
		Use:     shaping | CompareOption,
		Type:    word(func(s *Spec) *mirror.ReflectMode { return &s.Vote.Reflect }, "dissent", "always"),
	},
	{
		Name: "restate",
		Help: "`WHEN` to ask the model what a reply answered, or whether two agree: " +
			"if the rules are unsure, or never",
		Default: "unsure",
		Use:     shaping | CompareOption,
		Type:    word(func(s *Spec) *mirror.RestateMode { return &s.Vote.Restate }, "unsure", "never"),
	},
	{
		Name: "paper",
		Help: "use the paper's settings, 19 calls a question; other flags win",
		Use:  shaping | CompareOption,
		Type: toggle(func(s *Spec) *bool { return &s.Paper }),
	},
	{
		Name: "prompts",
		Help: "`DIR` holding any of sample.txt, reflect.txt and guided.txt",
		Use:  common | CompareOption | Profiled,
		Type: fromPath("a folder", func(s *Spec) *mirror.Prompts { return &s.Vote.Prompts }, readPrompts),
	},
	{
		Name: "as-is",
		Help: "add nothing to the question for a first reply",
		Use:  shaping | CompareOption | PartOfQuestion,
		Type: toggle(func(s *Spec) *bool { return &s.Vote.AsIs }),
	},
	{
		Name: "system",
		Help: "system prompt `TEXT`",
		Use:  shaping | CompareOption | PartOfQuestion,
		Type: text(func(s *Spec) *string { return &s.Vote.System }),
	},
	{
		Name:    "temperature",
		Help:    "sampling temperature, from 0 to 2",
		Default: "0.7",
		Use:     shaping | CompareOption,
		Type:    optionalNumber(func(s *Spec) **float64 { return &s.Vote.Temperature }),
	},
	{
		Name: "max-tokens",
		Help: "the most tokens in a reply (default: the server's; 1024 for local)",
		Use:  shaping | CompareOption | WorkerFlag,
		Type: count(func(s *Spec) *int { return &s.Vote.MaxTokens }),
	},
	{
		Name: "param",
		Help: "a further field of every request, as `KEY=VALUE`, read as JSON if it is JSON; repeatable",
		Use:  shaping | CompareOption,
		Type: params(),
	},
	{
		Name: "seed",
		Help: "the seed that every call's seed is made from",
		Use:  common | CompareOption | RequestOption,
		Type: integer(func(s *Spec) *int64 { return &s.Vote.Seed }),
	},
	{
		Name: "profile",
		Help: "calibrated confidence, and settings, from this `FILE` of 'mirror calibrate'",
		Use:  common,
		Type: fromPath("a profile's file", func(s *Spec) **calibrate.Profile { return &s.Vote.Profile }, readProfile),
	},
	{
		Name: "min-confidence",
		Help: "abstain below this confidence, with no guarantee",
		Use:  common | CompareOption | RequestOption,
		Type: number(func(s *Spec) *float64 { return &s.Vote.MinConfidence }),
	},
	{
		Name: "then",
		Help: "the `MODEL` or task file that answers where the vote abstains",
		Use:  common | CompareOption,
		Type: modelOrTask(func(s *Spec) *string { return &s.Then }),
	},
	{
		Name: "deadline",
		Help: "cut every vote short after this long",
		Use:  ServeFlag | FileKey | RequestOption,
		Type: duration(func(s *Spec) *time.Duration { return &s.Vote.Deadline }).orNone(),
	},
	{
		Name: "token-limit",
		Help: "cut every vote short after this many tokens",
		Use:  ServeFlag | FileKey | RequestOption,
		Type: count(func(s *Spec) *int { return &s.Vote.TokenLimit }).orNone(),
	},
	{
		Name:    "on-abstain",
		Help:    "`WHAT` a client gets when a vote abstains: answer (the best guess), refuse or error",
		Default: "answer",
		Use:     ServeFlag | FileKey | RequestOption,
		Type:    word(func(s *Spec) *string { return &s.OnAbstain }, "answer", "refuse", "error"),
	},
	{
		Name: "trace",
		Help: "add every call to the result",
		Use:  RequestOption,
		Type: toggle(func(s *Spec) *bool { return &s.Vote.Trace }),
	},
	{
		Name:    "timeout",
		Help:    "the longest wait for one call",
		Default: "10m",
		Use:     common | WorkerFlag,
		Type:    duration(func(s *Spec) *time.Duration { return &s.Bounds.Timeout }),
	},
	{
		Name:    "concurrency",
		Help:    "calls in flight; for a local model, its slots: 4",
		Default: "16",
		Use:     common | WorkerFlag,
		Type:    count(func(s *Spec) *int { return &s.Bounds.Concurrency }).checked(checkConcurrency),
	},
	{
		Name: "rpm",
		Help: "the most calls a minute",
		Use:  common | WorkerFlag,
		Type: count(func(s *Spec) *int { return &s.Bounds.RPM }),
	},
	{
		Name: "tpm",
		Help: "the most tokens a minute",
		Use:  common | WorkerFlag,
		Type: count(func(s *Spec) *int { return &s.Bounds.TPM }),
	},
	{
		Name: "hedge",
		Help: "send a call again if it is late: after this `TIME`, or auto (default: off)",
		Use:  common,
		Type: hedge(),
	},
	{
		Name: "price",
		Help: "a model's prices for a million tokens, as `MODEL=IN,OUT[,CACHED]`; repeatable",
		Use:  common,
		Type: prices(),
	},
	{
		Name: "input-price",
		Help: "the price of a million input tokens, for models with no --price",
		Use:  FileFlag | FileKey,
		Type: amount(func(s *Spec) *float64 { return &s.AnyPrice.Input }),
	},
	{
		Name: "output-price",
		Help: "the price of a million output tokens, likewise",
		Use:  FileFlag | FileKey,
		Type: amount(func(s *Spec) *float64 { return &s.AnyPrice.Output }),
	},
}
