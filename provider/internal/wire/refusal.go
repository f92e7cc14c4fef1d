package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/provider"
)

// A Refusal is a service's own report of an error. It wraps a [*provider.Error].
type Refusal struct {
	err   *provider.Error
	param string // the request's field at fault, if the service names it
	text  string // the service's words, in lower case
	// unfit says that the model takes no such request at all, which is the user's to mend.
	unfit bool
}

func (r *Refusal) Error() string { return r.err.Message }

func (r *Refusal) Unwrap() []error {
	if r.unfit {
		return []error{r.err, &mirror.InputError{Reason: r.err.Message}}
	}
	return []error{r.err}
}

// Unfit returns the error of a request such as the model never takes. It is fatal,
// and a [*mirror.InputError] too.
func Unfit(message string) error {
	return &Refusal{err: &provider.Error{Message: message, Status: http.StatusBadRequest, Fatal: true}, unfit: true}
}

// Invalid reports whether the service refused the request for something in it.
func (r *Refusal) Invalid() bool {
	invalid := r.err.Status == http.StatusBadRequest || r.err.Status == http.StatusUnprocessableEntity
	return invalid && !r.err.Fatal
}

// Blames reports whether the service refused the request for a field that
// goes by one of these names.
func (r *Refusal) Blames(names ...string) bool {
	words := strings.FieldsFunc(r.text, func(c rune) bool { return c != '_' && (c < 'a' || c > 'z') })
	named := func(name string) bool { return name == r.param || slices.Contains(words, name) }
	return r.Invalid() && slices.ContainsFunc(names, named)
}

// Says reports whether the service's message holds any of the texts, given in lower case.
func (r *Refusal) Says(texts ...string) bool { return holdsAny(r.text, texts...) }

// Final returns the refusal as an [Unfit] error, with a next step.
func (r *Refusal) Final(next string) error { return Unfit(withNext(r.err.Message, next)) }

func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func withNext(message, next string) string {
	if next == "" {
		return message
	}
	return strings.TrimSuffix(message, ".") + "; " + next
}

// WorkspaceVariable is where users name the workspace of an Anthropic key that has several.
const WorkspaceVariable = "ANTHROPIC_WORKSPACE_ID"

// Refusal reads the error that a response reports. One that came with a 2xx
// status is treated like the status that it gives itself.
func (e *Endpoint) Refusal(resp *Response) *Refusal {
	report := parseReport(resp.Body)
	status := report.status(resp.Status)

	// A gateway passes on the words of the service behind it. They tell what to
	// change in a request, but nothing of our own key or credit.
	cause := parseReport([]byte(report.Metadata.Raw))
	words := strings.TrimSuffix(report.Message+": "+cause.Message, ": ")
	r := &Refusal{
		err:   &provider.Error{Status: status},
		param: cmp.Or(report.Param, cause.Param),
		text:  strings.ToLower(words),
	}

	said := e.quote(words)
	wait := max(RetryAfter(resp.Header), report.retryDelay)
	next := "" // what mends a fault that is fatal
	switch {
	case e.refills(report, status, wait):
		r.err.Retryable = true
		r.err.RetryAfter = wait
	case r.Says(noImages...):
		r.err.Status = http.StatusBadRequest // some say 404, and some 500
		r.unfit = true
		next = takesNoImages
	case report.daily:
		next = "the day's quota is spent, so continue tomorrow or raise the limit"
	case report.spent(status):
		next = "the quota is spent, so add credit or raise the limit"
	case report.isAny("organization_on_hold", "cmek_key_disabled"):
		next = "the account can make no calls until its administrator has mended that"
	case report.says("anthropic-workspace-id"):
		next = "set " + WorkspaceVariable + " to the ID of one of the key's workspaces"
	case status == http.StatusUnauthorized, status == http.StatusBadRequest && report.says("api key"):
		said = "the key was refused" // the service's words may quote a part of it
		next = "set " + e.KeyVariable + " to a valid key"
	case status == http.StatusForbidden && r.Says("logprobs"):
		r.err.Status = http.StatusBadRequest // the key is good, and the request is not
	case status == http.StatusForbidden && !report.blocksPrompt():
		next = "check that the key in " + e.KeyVariable + " may use this model"
	case isMisdirected(status), report.isAny("model_not_found"):
		next = "check the model's name and the address, which usually ends in /v1"
	case isPassing(status):
		r.err.Retryable = resp.Header.Get("X-Should-Retry") != "false"
		r.err.RetryAfter = wait
	}

	message := fmt.Sprintf("%s answered %d: %s", e.URL.Host, status, cmp.Or(said, http.StatusText(status)))
	r.err.Message = withNext(message, next)
	r.err.Fatal = next != ""
	return r
}

// refills reports whether what reads like a spent quota comes back by itself.
func (e *Endpoint) refills(r report, status int, wait time.Duration) bool {
	if status == http.StatusPaymentRequired {
		return wait > 0 || r.Metadata.LimitSource == "openrouter_in_flight_budget"
	}
	return status == http.StatusTooManyRequests && e.QuotaRefills && r.isAny("insufficient_quota") && !r.says("free")
}

func isMisdirected(status int) bool {
	return status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status/100 == 3
}

func isPassing(status int) bool {
	passing := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	return status >= 500 || slices.Contains(passing, status)
}

// RetryAfter returns the wait that a response asks for, or 0.
func RetryAfter(h http.Header) time.Duration {
	if d, err := time.ParseDuration(h.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(d, 0)
	}
	if d, err := time.ParseDuration(h.Get("Retry-After") + "s"); err == nil {
		return max(d, 0)
	}
	if t, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(t), 0)
	}
	return 0
}
