package proxy

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/answer"
	"github.com/mirror/mirror/provider/openai"
)

func userSays(content string) string { return `"messages":[{"role":"user","content":` + content + `}]` }

func TestTasks(t *testing.T) {
	own := votesFor("1")
	triage := votesFor("billing")
	c := voting(own)
	c.Tasks = []Task{
		{
			Name:     "triage",
			Template: "Which team takes {message}?",
			Solver:   mirror.Config{Model: triage, Profile: profile(t, mirror.Settings{})},
		},
		{Name: "judge", Template: "Is {a} better than {b}?", Solver: c.Solver},
	}
	c.Tasks[0].Solver.Profile.Template = c.Tasks[0].Template
	f := start(t, c)
	f.get("/v1/models").has(
		"data.0.id", `"mirror"`,
		"data.1.id", `"mirror:triage"`,
		"data.2.id", `"mirror:judge"`,
		"data.3", "null",
	)
	f.get("/v1/models/mirror:judge").has("owned_by", `"mirror"`)
	f.get("/v1/models/mirror:other").refused(404, "model", "no such model")
	f.chat(`"model":"mirror:Triage"`).refused(404, "model", "mirror:triage or mirror:judge")

	contents := []string{`"a {refund}"`, `[{"type":"text","text":"a {refund}"}]`, `"Which team takes a {refund}?"`}
	for _, content := range contents {
		f.chat(`"model":"mirror:triage",`+userSays(content)).has(
			"model", `"mirror:triage"`,
			"mirror.answer", `"billing"`,
			"mirror.calibrated", "true",
		)
		asDocument(t, triage.requests()).has("0.Question", `"Which team takes a {refund}?"`)
	}
	f.respond(`"model":"mirror:triage"`).has("mirror.calibrated", "true")
	f.chat(`"model":"mirror:triage",`+userSays(`" "`)).refused(400, "", "is empty")
	f.chat(`"model":"mirror:judge"`).refused(400, "messages", "several slots")
	f.chat(`"model":"mirror:judge",`+userSays(`"Is tea better than milk?"`)).has("mirror.answer", `"1"`)
	own.requests()
	f.chat("").has("mirror.calibrated", "false")
	asDocument(t, own.requests()).has("0.Question", `"How many jars?"`)

	metrics := f.get("/metrics").text
	for _, want := range []string{
		`mirror_votes_total{outcome="answered",task="triage"} 4`,
		`mirror_votes_total{outcome="answered",task=""} 1`,
		`mirror_calls_total{task="judge"} 4`,
	} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}

	for words, task := range map[string]Task{
		"two tasks are named": c.Tasks[1],
		"has no name":         {Solver: c.Solver},
		"stray brace":         {Name: "x", Solver: c.Solver, Template: "{"},
		"OnAbstain":           {Name: "x", Solver: c.Solver, OnAbstain: "skip"},
		"the task x: model":   {Name: "x"},
	} {
		_, err := New(Config{Solver: c.Solver, Tasks: append(slices.Clip(c.Tasks), task)})
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error that says %q", err, words)
		}
	}
}

func TestProfileHoldsForItsWordingAlone(t *testing.T) {
	c := voting(votesFor("yes"))
	c.Solver.Profile = profile(t, mirror.Settings{})
	c.Solver.Profile.Template = "Is this spam? {body}"
	f := start(t, c)
	f.chat(userSays(`"Is this spam? Win a jar."`)).hasHeaders("0.5", "true", "false")
	r := f.chat(userSays(`"Is this kind? Win a jar."`))
	r.has("mirror.calibrated", "false")
	r.warns("worded by the template")
}

func TestProfileTakesATypedClientsSchema(t *testing.T) {
	c := voting(says(`{"size":2,"colour":"red"}`))
	const schema = `{"type":"object","required":["size","colour"],
		"properties":{"size":{"type":"integer"},"colour":{"type":"string","enum":["red","blue"]}}}`
	c.Solver.Profile = profile(t, mirror.Settings{Format: answer.Format{Schema: []byte(schema)}})
	f := start(t, c)
	// As pydantic and OpenAI's SDK write it.
	const typed = `{"$defs":{"Colour":{"enum":["red","blue"],"title":"Colour","type":"string"}},
		"additionalProperties":false,"title":"Jar","type":"object",
		"properties":{
			"colour":{"$ref":"#/$defs/Colour"},
			"size":{"title":"Size","type":"integer"},
			"mirror_confidence":{"type":"number"}},
		"required":["colour","size","mirror_confidence"]}`
	const filled = `"{\"size\":2,\"colour\":\"red\",\"mirror_confidence\":0.5}"`
	f.chat(jsonSchema(typed)).has("mirror.calibrated", "true", "choices.0.message.content", filled)
	other := strings.Replace(typed, "integer", "number", 1)
	f.chat(jsonSchema(other)).refused(400, "response_format", "contradicts the profile")

	// As instructor and pydantic-ai ask for it.
	const tools = `"tools":[{"type":"function","function":{"name":"Jar","parameters":` + typed + `}}]`
	for _, choice := range []string{`"required"`, `{"type":"function","function":{"name":"Jar"}}`} {
		f.chat(tools+`,"tool_choice":`+choice).has(
			"mirror.calibrated", "true",
			"choices.0.finish_reason", `"tool_calls"`,
			"choices.0.message.content", "null",
			"choices.0.message.tool_calls.0.function", `{"name":"Jar","arguments":`+filled+"}",
		)
	}
	f.respond(`"tools":[{"type":"function","name":"Jar","parameters":`+typed+`}],"tool_choice":"required"`).has(
		"mirror.calibrated", "true", "output.0.arguments", filled)
	f.chat(tools).refused(400, "tools", "contradicts the profile")
	otherTools := strings.Replace(tools, "integer", "number", 1)
	f.chat(otherTools+`,"tool_choice":"required"`).refused(400, "tools", "contradicts the profile")
}

func TestDescribedLabelsGiveWayToAClientsForm(t *testing.T) {
	c := voting(says(`{"size":2}`))
	c.Solver.Choices = []string{"big", "small"}
	c.Solver.Descriptions = map[string]string{"big": "over a litre"}
	start(t, c).chat(anyJSON).warns("were not used")
}

func TestAsIsAddsNoTextToAnImage(t *testing.T) {
	const image = `[{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}}]`
	model := says("jar")
	start(t, voting(model)).chat(userSays(image) + `,"mirror":{"as_is":true}`)
	asDocument(t, model.requests()[0].Messages).has("0.content", image)
}

func TestOnAbstain(t *testing.T) {
	c := voting(replies(calling("weigh", "{}")))
	c.Solver.MinConfidence = 0.9
	c.OnAbstain = "refuse"
	f := start(t, c)
	const tools = `"tools":[{"type":"function","name":"weigh","function":{"name":"weigh"}}]`

	r := f.chat(tools)
	const refusal = `{"role":"assistant","content":null,"refusal":"The vote abstained: its confidence is 0.833."}`
	r.has("choices.0.message", refusal, "choices.0.finish_reason", `"stop"`)
	r.hasHeaders(fmt.Sprint(5./6), "false", "true")
	f.respond(tools).has("output.0.content.0.type", `"refusal"`, "output.1", "null")
	f.chat(tools+`,"mirror":{"on_abstain":"answer"}`).has(
		"choices.0.finish_reason", `"tool_calls"`,
		"mirror.abstained", "true",
	)
	f.chat(tools+`,"mirror":{"on_abstain":"error","min_confidence":0}`).has(
		"choices.0.finish_reason", `"tool_calls"`,
		"mirror.abstained", "false",
	)
	f.chat(`"mirror":{"on_abstain":"skip"}`).refused(400, "mirror.on_abstain", "answer, refuse, error")

	const strict = tools + `,"mirror":{"on_abstain":"error"}`
	for _, r := range []response{f.chat(strict), f.respond(strict)} {
		r.refused(422, "", "abstained")
		r.has("error.code", `"abstained"`, "mirror.samples", "4")
		r.hasHeaders(fmt.Sprint(5./6), "false", "true")
	}
	events := f.chat(tools + `,"stream":true,"mirror":{"on_abstain":"error","events":true}`).events()
	events[len(events)-1].has("error.code", `"abstained"`)
}

func TestAsIs(t *testing.T) {
	const app = `"messages":[{"role":"developer","content":"One word."},{"role":"user","content":"How many jars?"}]`
	model := says("3", "4", "3")
	plain := voting(model)
	plain.Tasks = []Task{{Name: "count", Solver: plain.Solver}}
	labelled := voting(model)
	labelled.Solver.Choices = []string{"3", "4"}
	fitted := voting(model)
	fitted.Solver.Profile = profile(t, mirror.Settings{System: "One word."})
	worded := voting(model)
	worded.Solver.Prompts.Sample = "Count with care. [QUESTION]"
	for _, c := range []struct {
		server Config
		fields string
		asIs   bool
	}{
		{plain, app, true},
		{plain, app + "," + anyJSON, true},
		{plain, app + `,"mirror":{"samples":5,"day_first":true}`, true},
		{plain, `"mirror":{"as_is":true}`, true},
		{labelled, app + `,"mirror":{"as_is":true}`, true},
		{plain, "", false},
		{plain, app + `,"mirror":{"as_is":false}`, false},
		{plain, app + `,"mirror":{"kind":"number"}`, false},
		{plain, app + `,"mirror":{"choices":["3","4"]}`, false},
		{plain, app + `,"mirror":{"pattern":"\\d"}`, false},
		{plain, app + `,"mirror":{"schema":{"type":"integer"}}`, false},
		{plain, app + `,"model":"mirror:count"`, false},
		{labelled, app, false},
		{fitted, app, false},
		{worded, app, false},
	} {
		start(t, c.server).chat(c.fields).has("object", `"chat.completion"`)
		first := model.requests()[0]
		if asked := first.Messages[len(first.Messages)-1].Content; (asked == "How many jars?") != c.asIs {
			t.Errorf("with %s, the model was asked %q", c.fields, asked)
		}
	}

	start(t, plain).respond(`"instructions":"One word."`).has(
		"output.0.content.0.text", `"3"`,
		"mirror.checklist", `"Count again."`,
	)
	requests := model.requests()
	last := requests[len(requests)-1]
	asked := last.Messages[1].Content
	guided := last.Purpose == mirror.PurposeGuided && strings.Contains(asked, "Count again.")
	if !guided || strings.Contains(asked, "So the answer is") {
		t.Errorf("the last reply was asked for with %q", asked)
	}
}

// The upstream is DeepSeek, as its guide to thinking mode describes it.
func TestWhatAServiceSendsAndWantsBack(t *testing.T) {
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		_, _ = body.ReadFrom(r.Body)
		message := `{"reasoning_content":"Weigh first.",
			"tool_calls":[{"id":"c1","type":"function","function":{"name":"weigh","arguments":{"jar":1}}}]}`
		if sent := (document{t, body.String()}); sent.at("messages.2") != nil {
			sent.has("messages.1.reasoning_content", `"Weigh first."`)
			message = `{"content":"3"}`
		}
		if got := r.Header.Get("Traceparent"); got != parent {
			t.Errorf("the upstream got the traceparent %q", got)
		}
		fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":%s}],
			"usage":{"prompt_tokens":10,"completion_tokens":5,
			"prompt_tokens_details":{"cached_tokens":8},"completion_tokens_details":{"reasoning_tokens":2}}}`, message)
	}))
	defer upstream.Close()
	deepseek := openai.Config{Vendor: "deepseek", Model: "thinker", BaseURL: upstream.URL, Key: upstreamKey}
	model, err := openai.New(deepseek)
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	logger := slog.New(slog.NewJSONHandler(&log, nil))
	f := start(t, Config{Solver: mirror.Config{Model: model}, Upstream: model.Endpoint, Logger: logger})
	const ask = `{"role":"user","content":"Weigh it."},`
	const traced = "traceparent"

	const tools = `"tools":[{"type":"function","function":{"name":"weigh"}}]`
	r := f.chat(tools, traced, parent)
	r.has("usage.prompt_tokens_details.cached_tokens", "32", "usage.completion_tokens_details.reasoning_tokens", "8",
		"choices.0.message.tool_calls.0.function.arguments", `"{\"jar\":1}"`)
	called := asDocument(t, r.at("choices.0.message")).text
	messages := `"messages":[` + ask + called + `,{"role":"tool","tool_call_id":"c1","content":"3"}]`
	f.chat(tools+","+messages, traced, parent).has("choices.0.message.content", `"3"`)

	const request = `{"model":"mirror","tools":[{"type":"function","name":"weigh"}],"input":`
	r = f.post(responsesPath, request+`"Weigh it."}`, traced, parent)
	r.has("usage.input_tokens_details.cached_tokens", "32", "usage.output_tokens_details.reasoning_tokens", "8")
	output := strings.Trim(asDocument(t, r.at("output")).text, "[]")
	f.post(responsesPath, request+"["+ask+output+`,{"type":"function_call_output","call_id":"c1","output":"3"}]}`,
		traced, parent).has("output.0.content.0.text", `"3"`)

	f.chat(`"model":"thinker"`, traced, parent).has("usage.prompt_tokens", "10")
	f.Close()
	if n := strings.Count(log.String(), `"traceparent":"`+parent+`"`); n != 5 {
		t.Errorf("%d of 5 lines of the log have the traceparent:\n%s", n, &log)
	}
}

func TestChain(t *testing.T) {
	second := says(`{"size":3,"mirror_confidence":0.1}`, `{"size":3,"mirror_confidence":0.2}`)
	c := voting(says(`{"size":1}`, `{"size":2}`))
	c.Solver.MinConfidence = 0.8
	c.Solver.Then = &mirror.Config{Model: second}
	f := start(t, c)
	f.chat(jsonSchema(withConfidence(`{"type":"number"}`))+`,"max_tokens":50`).has(
		"mirror.escalated", "true",
		"mirror.trace", "null",
		"choices.0.message.content", fmt.Sprintf(`"{\"size\":3,\"mirror_confidence\":%v}"`, 5./6),
	)
	asDocument(t, second.requests()).has("0.MaxTokens", "50")
	if !strings.Contains(f.get("/metrics").text, "mirror_escalated_votes_total 1") {
		t.Error("the metrics lack the escalation")
	}
}

func TestAnApplicationsOwnForms(t *testing.T) {
	const app = `"messages":[
		{"role":"system","content":"Reply in the form asked for, and nothing else."},
		{"role":"user","content":"Which jars sold best?"}]`
	fenced := func(language, code string) string { return "```" + language + "\n" + code + "\n```" }
	queries := []string{
		"SELECT name FROM jars ORDER BY sold DESC LIMIT 10",
		"SELECT colour, COUNT(*) FROM orders GROUP BY colour LIMIT 10",
		"SELECT id, price FROM stock WHERE price > 3 LIMIT 10",
		"SELECT shop FROM invoices JOIN shelves USING (week) LIMIT 10",
	}
	for _, dress := range []func(string) string{strings.Clone, func(q string) string { return fenced("sql", q) }} {
		var texts []string
		for _, q := range queries {
			texts = append(texts, dress(q))
		}
		r := start(t, voting(says(texts...))).chat(app + `,"mirror":{"samples":4}`)
		r.has("mirror.compared", `"words"`)
		content := r.at("choices.0.message.content").(string)
		if r.at("mirror.confidence").(float64) > 0.6 || !slices.Contains(texts, content) {
			t.Errorf("four unlike queries gave %s", r.text)
		}
	}

	record := fenced("json", "{\n  \"size\": 2,\n  \"colour\": \"red\"\n}")
	model := says(record, `{"colour":"red","size":2}`, fenced("json", `{"colour":"blue","size":2}`), record)
	start(t, voting(model)).chat(app+`,"mirror":{"samples":4}`).has(
		"choices.0.message.content", asDocument(t, record).text,
		"mirror.compared", `"fields"`,
		"mirror.fields", `{"/size":1,"/colour":0.75}`,
	)

	// Where a response_format asks for JSON, the content is JSON, even if all its fields are prose.
	summary := `{"summary":"The red jars sold best in every shop this week, ` +
		`well ahead of both the blue and the green."}`
	start(t, voting(says(fenced("json", summary)))).chat(app+","+anyJSON).has(
		"choices.0.message.content", asDocument(t, summary).text,
	)

	// An agent's last turn still offers tools. Its confidence is that of the text.
	const tools = `"tools":[{"type":"function","function":{"name":"weigh"}}]`
	start(t, voting(says("3", "4", "4", "6"))).chat(app+","+tools+`,"mirror":{"samples":4,"stop":"never"}`).has(
		"choices.0.message.content", `"4"`, "mirror.answer", `"[]"`, "mirror.confidence", "0.5")
}

func TestLabelsKeepTheirDescriptions(t *testing.T) {
	first := votesFor("big")
	second := votesFor("big")
	c := voting(first)
	c.Solver.Choices = []string{"big", "small"}
	c.Solver.Descriptions = map[string]string{"big": "over a litre", "small": "under a litre"}
	c.Solver.MinConfidence = 1
	c.Solver.Then = &mirror.Config{Model: second}
	f := start(t, c)

	for choices, want := range map[string]string{
		`["Big","other"]`:           "Big, other.\n- Big: over a litre\n\n",
		`{"big":"huge","small":""}`: "big, small.\n- big: huge\n\n",
	} {
		f.chat(`"mirror":{"choices":`+choices+`}`).has("mirror.escalated", "true")
		for _, model := range []*script{first, second} {
			if asked := model.requests()[0].Text(); !strings.Contains(asked, want) {
				t.Errorf("with %s, the model was asked %q", choices, asked)
			}
		}
	}
}

func TestQuestionKeepsTheClientsConversation(t *testing.T) {
	first := votesFor("1")
	second := votesFor("2")
	c := voting(first)
	c.Solver.MinConfidence = 1
	c.Solver.Then = &mirror.Config{Model: second}
	c.Question = func(text string) (mirror.Question, error) {
		q := mirror.NewQuestion("First: " + text)
		q.Then = new(mirror.NewQuestion("Second: " + text))
		return q, nil
	}
	start(t, c).chat(`"top_p":0.5,"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Hi"}]`)

	for model, text := range map[*script]string{first: "First: Hi", second: "Second: Hi"} {
		asDocument(t, model.requests()[0]).has(
			"Messages.0.content", `"Be brief."`,
			"Messages.1.content", `"`+text+`"`,
			"Extra.top_p", "0.5",
		)
	}
}

func TestInstruct(t *testing.T) {
	model := says("3")
	c := voting(model)
	c.Instruct = true
	start(t, c).respond(`"instructions":"One word."`)
	if asked := model.requests()[0].Text(); !strings.Contains(asked, "So the answer is") {
		t.Errorf("the model was asked %q", asked)
	}
}
