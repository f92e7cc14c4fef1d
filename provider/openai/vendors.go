package openai

import (
	"maps"
	"slices"
)

// A vendor is what sets one service apart from the others.
type vendor struct {
	baseURL     string // empty if each customer has their own
	urlVariable string // may hold the address
	keyVariable string
	keyless     bool   // runs on the user's own machine
	capField    string // the name of the token cap, if not max_tokens
}

var vendors = map[string]vendor{
	"openai":     {baseURL: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", capField: fieldCompletionCap},
	"azure":      {urlVariable: "AZURE_OPENAI_ENDPOINT", keyVariable: "AZURE_OPENAI_API_KEY", capField: fieldCompletionCap},
	"gemini":     {baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", keyVariable: "GEMINI_API_KEY"},
	"dashscope":  {baseURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", keyVariable: "DASHSCOPE_API_KEY"},
	"deepseek":   {baseURL: "https://api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY"},
	"openrouter": {baseURL: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY"},
	"ollama":     {baseURL: "http://127.0.0.1:11434/v1", keyVariable: "OLLAMA_API_KEY", keyless: true},
	"vllm":       {baseURL: "http://127.0.0.1:8000/v1", keyVariable: "VLLM_API_KEY", keyless: true},
}

// Vendors returns the names that [Config.Vendor] takes, sorted.
func Vendors() []string { return slices.Sorted(maps.Keys(vendors)) }
