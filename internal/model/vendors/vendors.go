// Package vendors lists the services that speak OpenAI's Chat Completions, and what sets each apart.
package vendors

import (
	"maps"
	"slices"
)

// A Vendor is what sets one service apart from the others.
type Vendor struct {
	// BaseURL is empty if each customer has their own, which URLVariable may hold.
	BaseURL, URLVariable string
	KeyVariable          string
	// Keyless says that the service runs on the user's own machine.
	Keyless bool
	// CapField is the name of the token cap, if that is not max_tokens.
	CapField string
	// TopLogprobs is the most alternatives that it gives for a token, if that is not 20.
	TopLogprobs int
	NoThinking  Switch
}

// A Switch is the field of a request that turns thinking off.
type Switch struct {
	// Name and Value, which is JSON, are the field's.
	Name, Value string
	// Aliases are other words by which a refusal may blame the field.
	Aliases []string
	// LastResort says that models which do not think refuse the field, and that
	// those which do refuse to give log-probabilities without it.
	LastResort bool
}

// NoEffort is OpenAI's Switch.
var NoEffort = Switch{Name: "reasoning_effort", Value: `"none"`, LastResort: true}

var byName = map[string]Vendor{
	"openai": {
		BaseURL:     "https://api.openai.com/v1",
		KeyVariable: "OPENAI_API_KEY",
		CapField:    "max_completion_tokens",
		NoThinking:  NoEffort,
	},
	"azure": {
		URLVariable: "AZURE_OPENAI_ENDPOINT",
		KeyVariable: "AZURE_OPENAI_API_KEY",
		CapField:    "max_completion_tokens",
		NoThinking:  NoEffort,
	},
	"gemini": {
		BaseURL:     "https://generativelanguage.googleapis.com/v1beta/openai",
		KeyVariable: "GEMINI_API_KEY",
		NoThinking:  Switch{Name: "reasoning_effort", Value: `"none"`, Aliases: []string{"thinking", "reasoning"}},
	},
	"dashscope": {
		BaseURL:     "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
		KeyVariable: "DASHSCOPE_API_KEY",
		TopLogprobs: 5,
		NoThinking:  Switch{Name: "enable_thinking", Value: "false"},
	},
	"deepseek": {
		BaseURL:     "https://api.deepseek.com",
		KeyVariable: "DEEPSEEK_API_KEY",
		NoThinking:  Switch{Name: "thinking", Value: `{"type":"disabled"}`},
	},
	"openrouter": {
		BaseURL:     "https://openrouter.ai/api/v1",
		KeyVariable: "OPENROUTER_API_KEY",
		NoThinking:  Switch{Name: "reasoning", Value: `{"effort":"none"}`},
	},
	"ollama": {
		BaseURL:     "http://127.0.0.1:11434/v1",
		KeyVariable: "OLLAMA_API_KEY",
		Keyless:     true,
		NoThinking:  Switch{Name: "reasoning_effort", Value: `"none"`},
	},
	"vllm": {
		BaseURL:     "http://127.0.0.1:8000/v1",
		KeyVariable: "VLLM_API_KEY",
		Keyless:     true,
		NoThinking: Switch{
			Name:    "chat_template_kwargs",
			Value:   `{"enable_thinking":false}`,
			Aliases: []string{"chat_template"}, // with Mistral's tokenizer
		},
	},
}

// Lookup returns the vendor of a name.
func Lookup(name string) (Vendor, bool) {
	v, ok := byName[name]
	return v, ok
}

// Names returns the names of all vendors, sorted.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }
