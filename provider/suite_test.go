package provider_test

// The tests of this file hold for every provider.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
	"github.com/mirror/mirror/vote"
)

func TestReplies(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		counted := func(text, unfinished string) mirror.Reply {
			return mirror.Reply{
				Text:             text,
				Unfinished:       unfinished,
				InputTokens:      7,
				OutputTokens:     3,
				CachedTokens:     4,
				CacheWriteTokens: 2,
			}
		}
		for name, c := range map[string]struct {
			body string
			want mirror.Reply
		}{
			"whole, with cached input": {s.reply("18", s.whole), counted("18", "")},
			"after keep-alives":        {"\n\n" + s.reply("18", s.whole), counted("18", "")},
			"cut":                      {s.reply("1", s.cut), counted("1", "length")},
			"blocked":                  {s.reply("", s.blocked), counted("", s.blocked)},
			"new finish reason":        {s.reply("18", "aborted"), counted("18", "aborted")},
			"no finish reason":         {s.reply("18", ""), counted("18", "unknown")},
			"holding the key":          {s.reply("use "+testKey, s.whole), counted("use [key]", "")},
			"null content":             {s.empty, mirror.Reply{}},
			"thinking":                 {s.thinks, mirror.Reply{Text: "18"}},
			"tool call": {
				s.callsTool, mirror.Reply{ToolCalls: []mirror.ToolCall{{ID: "c1", Name: "add", Arguments: `{"a":1}`}}},
			},
		} {
			got := mustComplete(t, serve(t, answer{body: c.body}).model(t, s.name), question())
			if diff := cmp.Diff(c.want, got, cmpopts.IgnoreFields(got, "Warnings")); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
			lacksReason := c.want.Unfinished == "unknown"
			if mentions(got.Warnings, "no finish reason") != lacksReason || mentions(got.Warnings, "cache") {
				t.Errorf("%s: warnings = %q", name, got.Warnings)
			}
		}
	})
}

func TestFreeReplyWarnsOfACache(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		zeroTokens := strings.NewReplacer(":7", ":0", ":3", ":0", ":1", ":0", ":2", ":0", ":4", ":0")
		free := zeroTokens.Replace(s.reply("18", s.whole))
		got := mustComplete(t, serve(t, answer{body: free}).model(t, s.name), question())
		if !mentions(got.Warnings, "cache") {
			t.Errorf("warnings = %q", got.Warnings)
		}
	})
}

func TestOneWholeChoice(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		server := serve(t, s.says("18"))
		req := question()
		req.Extra = fields[json.RawMessage](t, `"n":3,"stream":true,"stream_options":{},"model":"other"`)
		mustComplete(t, server.model(t, s.name), req)
		sent := server.seen()[0]
		streams := sent["stream"] != nil || sent["stream_options"] != nil
		if sent["n"] != nil || streams || sent["model"] != "m" || len(req.Extra) != 4 {
			t.Errorf("sent %v, and left the request with %s", sent, req.Extra)
		}
	})
}

func TestVote(t *testing.T) {
	long := strings.Repeat("Nine and nine are added, one step at a time. ", 10) + "So the answer is 18."
	eachService(t, func(t *testing.T, s service) {
		ask := func(script ...http.Handler) mirror.Result {
			solver, err := mirror.New(mirror.Config{
				Model:    serve(t, script...).model(t, s.name),
				Settings: mirror.Settings{Method: mirror.MethodSelf, Samples: 4, Stop: vote.Never},
			})
			if err != nil {
				t.Fatal(err)
			}
			result, err := solver.Ask(t.Context(), "9 + 9?")
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		cut := answer{body: s.reply("So the answer is 26.", s.cut)}
		got := ask(cut, cut, cut, s.says("<think>So the answer is 26.</think>So the answer is 18."))
		counted := got.Answer == "18" && got.Invalid == 3 && got.Usage.InputTokens == 28
		if !counted || mentions(got.Warnings, "identical") {
			t.Errorf("cut replies and thinking: got %+v", got)
		}
		if got := ask(s.says(long)); !mentions(got.Warnings, "byte-identical") {
			t.Errorf("one reply repeated: warnings = %q", got.Warnings)
		}
	})
}

func TestFailures(t *testing.T) {
	reset := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	eachService(t, func(t *testing.T, s service) {
		fails := func(status int, kind, message string) answer {
			return answer{status: status, body: s.failure(kind, message)}
		}
		for name, c := range map[string]struct {
			response      http.Handler
			calls, status int
			fatal         bool
			says          string
		}{
			"bad key": {
				fails(401, "authentication_error", "Wrong key: sk-stand***6789"), 1, 401, true,
				"the key was refused; set " + s.keyVariable,
			},
			"bad key as a 400": {fails(400, "", "API key not valid."), 1, 400, true, s.keyVariable},
			"forbidden": {
				fails(403, "permission_error", "Not for "+testKey), 1, 403, true, "Not for [key]",
			},
			"moderated":   {fails(403, "", "The input was flagged."), 1, 403, false, "flagged"},
			"spent quota": {s.spent, 1, s.spent.status, true, "quota is spent"},
			"no balance":  {fails(402, "", "Pay first."), 1, 402, true, "quota is spent"},
			"spend cap": {
				fails(429, "rate_limit_error", "You have reached your API usage limits."), 1, 429, true,
				"quota is spent",
			},
			"unknown model": {
				fails(404, "not_found_error", "No such model."), 1, 404, true, "check the model's name",
			},
			"redirect": {
				answer{status: 307, header: http.Header{"Location": {"/moved"}}}, 1, 307, true, "the address",
			},
			"bad request": {
				fails(400, "invalid_request_error", "Too\n\x1b[1mlong."), 1, 400, false, "Too [1mlong.",
			},
			"rate limit": {fails(429, "rate_limit_error", "Slow down."), 8, 429, false, "Slow down."},
			"long Retry-After": {
				answer{status: 429, header: http.Header{"Retry-After": {"3600"}}}, 1, 429, true, "1h0m0s",
			},
			"server error": {fails(500, "api_error", "Oops, "+testKey), 4, 500, false, "Oops, [key]"},
			"overloaded":   {fails(529, "overloaded_error", "Busy."), 4, 529, false, "Busy."},
			"told not to retry": {
				answer{status: 500, header: http.Header{"X-Should-Retry": {"false"}}}, 1, 500, false,
				"Internal Server Error",
			},
			"long error page": {
				answer{status: 502, body: strings.Repeat("<p>é</p>\n", 9999)}, 4, 502, false, "…",
			},
			"bad key inside a 200":  {fails(200, "authentication_error", "No."), 1, 401, true, s.keyVariable},
			"overload inside a 200": {fails(200, "overloaded_error", "Busy."), 4, 502, false, "Busy."},
			"429 inside a 200": {
				answer{body: `{"error":{"code":429,"message":"Later."}}`}, 8, 429, false, "Later.",
			},
			"400 inside a 200":  {answer{body: `{"error":{"code":400,"message":"Never."}}`}, 1, 400, false, "Never."},
			"no reply in a 200": {answer{body: `{"choices":[]}`}, 4, 502, false, "sent no reply"},
			"not JSON":          {answer{body: "<html>" + testKey}, 4, 502, false, "<html>[key]"},
			"body ends early": {
				answer{header: http.Header{"Content-Length": {"999"}}, body: s.reply("18", s.whole)}, 4, 0, false,
				"broke",
			},
			"reset":     {reset, 4, 0, false, "broke"},
			"too large": {answer{body: strings.Repeat(" ", 8<<20+1)}, 1, 200, false, "limit of 8 MiB"},
		} {
			t.Run(name, func(t *testing.T) {
				server := serve(t, c.response)
				_, err := server.model(t, s.name).Complete(t.Context(), question())
				e, ok := errors.AsType[*provider.Error](err)
				if !ok {
					t.Fatalf("error = %#v, want a *provider.Error", err)
				}
				calls := len(server.seen())
				fatal := errors.Is(err, mirror.ErrFatal)
				if calls != c.calls || e.Status != c.status || fatal != c.fatal {
					t.Errorf("calls, status, fatal = %d, %d, %t; want %d, %d, %t",
						calls, e.Status, fatal, c.calls, c.status, c.fatal)
				}
				text := err.Error()
				isShortLine := !strings.ContainsAny(text, "\n\x1b") && len(text) <= 500
				if !strings.Contains(text, c.says) || strings.Contains(text, "sk-stand") || !isShortLine {
					t.Errorf("error = %q, want one short line with %q and no key", text, c.says)
				}
			})
		}
	})
}

func TestRetryRepeatsTheSameRequest(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		server := serve(t, answer{status: 503}, answer{body: s.failure("overloaded_error", "Busy.")}, s.says("18"))
		got := mustComplete(t, server.model(t, s.name), question())
		sent := server.seen()
		if got.Text != "18" || len(sent) != 3 || !cmp.Equal(sent[0], sent[2]) {
			t.Errorf("got %q after sending %v", got.Text, sent)
		}
	})
}

func TestRetryAfter(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		for _, c := range []struct {
			first answer
			want  time.Duration
		}{
			{answer{status: 429, header: http.Header{"Retry-After": {"20"}}}, 20 * time.Second},
			{
				answer{status: 429, header: http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"1500"}}},
				1500 * time.Millisecond,
			},
			// The test's clock starts at midnight.
			{answer{status: 503, header: http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:01:00 GMT"}}}, time.Minute},
			{
				answer{header: http.Header{"Retry-After": {"3"}}, body: s.failure("rate_limit_error", "Later.")},
				3 * time.Second,
			},
			{answer{status: 429, header: http.Header{"Retry-After": {"soon"}}}, 0},
		} {
			synctest.Test(t, func(t *testing.T) {
				next := c.first
				start := time.Now()
				client := &http.Client{Transport: transport(func(w http.ResponseWriter, r *http.Request) {
					next.ServeHTTP(w, r)
					next = s.says("18")
				})}
				mustComplete(t, mustOpen(t, s.name, config{Client: client}), question())
				if got := time.Since(start).Truncate(time.Millisecond); got != c.want {
					t.Errorf("%v: waited %s, want %s", c.first.header, got, c.want)
				}
			})
		}
	})
}

func TestSilentServer(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		for _, sendsHeader := range []bool{false, true} {
			server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if sendsHeader {
					w.(http.Flusher).Flush()
				}
				<-r.Context().Done()
			}))
			m := mustOpen(t, s.name, config{BaseURL: server.URL, Timeout: 30 * time.Millisecond})
			_, err := m.Complete(t.Context(), question())
			e, ok := errors.AsType[*provider.Error](err)
			if !ok || !e.Timeout || !strings.Contains(e.Message, "no reply within 30ms") {
				t.Errorf("error = %v, want a timeout", err)
			}
		}
	})
}

func TestCancelHangsUp(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		ctx, cancel := context.WithCancel(t.Context())
		hungUp := make(chan struct{})
		server := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
			close(hungUp)
		}))
		if _, err := server.model(t, s.name).Complete(ctx, question()); !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v, want the context's", err)
		}
		<-hungUp
	})
}

func TestUnreachable(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		untrusted := httptest.NewUnstartedServer(s.says("18"))
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		defer untrusted.Close()
		closed := serve(t)
		closed.Close()
		for _, address := range []string{closed.URL, untrusted.URL} {
			address = strings.Replace(address, "//", "//user:open-sesame@", 1) + "?token=open-sesame"
			_, err := mustOpen(t, s.name, config{BaseURL: address}).Complete(t.Context(), question())
			unreachable := errors.Is(err, mirror.ErrFatal) && strings.HasPrefix(err.Error(), "cannot reach 127.0.0.1")
			if !unreachable || strings.Contains(err.Error(), "sesame") {
				t.Errorf("error = %v", err)
			}
		}
	})
}

func TestRefusedSchemaIsDroppedOnce(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		server := serve(t, s.refusesSchema, s.says("18"))
		m := server.model(t, s.name)
		req := question()
		for i, schema := range []string{`{"minimum":1}`, `{"minimum":1}`, `{"type":"number"}`} {
			req.Schema = []byte(schema)
			if got := mustComplete(t, m, req); mentions(got.Warnings, "response_format") != (i < 2) {
				t.Errorf("call %d: warnings = %q", i, got.Warnings)
			}
		}
		if got, want := carried(server, s.carriesSchema), []bool{true, false, false, true}; !slices.Equal(got, want) {
			t.Errorf("requests carried a schema: %v, want %v", got, want)
		}
	})
}

func TestWrongGuessIsForgotten(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		server := serve(t, s.refusesSchema, s.refusesSchema, s.says("18"))
		m := server.model(t, s.name)
		req := question()
		req.Schema = []byte(`{"type":"number"}`)
		if _, err := m.Complete(t.Context(), req); err == nil {
			t.Error("a refusal that no change cures gave no error")
		}
		mustComplete(t, m, req)
		if got, want := carried(server, s.carriesSchema), []bool{true, false, true}; !slices.Equal(got, want) {
			t.Errorf("requests carried a schema: %v, want %v", got, want)
		}
	})
}

// carried reports, for each request, whether it had the field.
func carried(s *standIn, field string) (had []bool) {
	for _, fields := range s.seen() {
		had = append(had, fields[field] != nil)
	}
	return had
}

func TestBadConfig(t *testing.T) {
	eachService(t, func(t *testing.T, s service) {
		t.Setenv(s.keyVariable, " ")
		for says, c := range map[string]config{
			s.name + "/NAME":                  {Key: testKey},
			"set " + s.keyVariable:            {Model: "m"},
			"set " + s.keyVariable + " again": {Model: "m", Key: testKey + "\nmore"},
			"not an http or https URL":        {Model: "m", BaseURL: "localhost:8000?key=" + testKey},
		} {
			_, err := openVendor(s.name, c)
			if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), testKey) {
				t.Errorf("error = %v, want %q and no key", err, says)
			}
		}
	})
}
