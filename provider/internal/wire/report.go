package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A report is the error object of any service.
type report struct {
	Message, Type, Param string
	Code                 any // a string or a number
	Details              json.RawMessage
	Metadata             struct { // OpenRouter's
		Raw               string // the error of the service behind it
		LimitSource       string `json:"limit_source"`
		Reasons, Patterns []any  // for blocking a prompt
	}

	retryDelay time.Duration
	daily      bool // the quota that ran out is a day's
}

// parseReport finds the error in a body, whichever of the usual shapes it has.
// A field that has another type than usual is left empty.
func parseReport(body []byte) (r report) {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer struct{ Error json.RawMessage }
	if json.Unmarshal(body, &outer) == nil && outer.Error != nil {
		body = outer.Error
	}
	if json.Unmarshal(body, &r.Message) != nil {
		_ = json.Unmarshal(body, &r)
	}
	r.Message = cmp.Or(r.Message, string(body))

	r.readDetails()
	return r
}

// readDetails reads what Anthropic and Google put under "details".
func (r *report) readDetails() {
	var anthropic struct {
		Code any `json:"error_code"`
	}
	if json.Unmarshal(r.Details, &anthropic) == nil && r.Code == nil {
		r.Code = anthropic.Code
	}

	var google []struct {
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
	_ = json.Unmarshal(r.Details, &google)
	for _, detail := range google {
		delay, _ := time.ParseDuration(detail.RetryDelay)
		r.retryDelay = max(r.retryDelay, delay)
		for _, v := range detail.Violations {
			r.daily = r.daily || strings.Contains(v.QuotaID, "PerDay")
		}
	}
}

// says reports whether the message holds any of the texts, given in lower case.
func (r report) says(texts ...string) bool { return holdsAny(strings.ToLower(r.Message), texts...) }

// isAny reports whether the error's code or type is one of the names.
func (r report) isAny(names ...string) bool {
	return slices.Contains(names, fmt.Sprint(r.Code)) || slices.Contains(names, r.Type)
}

// statusOfName gives the status of an error that came inside a 200 and has
// only a code or a type.
var statusOfName = map[string]int{
	"invalid_request_error": http.StatusBadRequest,
	"authentication_error":  http.StatusUnauthorized,
	"invalid_api_key":       http.StatusUnauthorized,
	"billing_error":         http.StatusPaymentRequired,
	"permission_error":      http.StatusForbidden,
	"not_found_error":       http.StatusNotFound,
	"model_not_found":       http.StatusNotFound,
	"rate_limit_error":      http.StatusTooManyRequests,
	"rate_limit_exceeded":   http.StatusTooManyRequests,
	"slow_down":             http.StatusTooManyRequests,
}

// status returns the status that the error came with or, if that was a success, the one that it gives itself.
func (r report) status(sent int) int {
	if sent/100 != 2 {
		return sent
	}
	code := fmt.Sprint(r.Code)
	if n, err := strconv.Atoi(code); err == nil && n >= 400 && n < 600 {
		return n
	}
	return cmp.Or(statusOfName[code], statusOfName[r.Type], http.StatusBadGateway)
}

// spentNames are the codes and types that mean the money has run out.
var spentNames = []string{
	"insufficient_quota", "credit_balance_exhausted", "billing_error",
	"organization_spend_limit_exceeded", "project_spend_limit_exceeded", "organization_usage_limit_exceeded",
	"contract_spend_limit_reached", "enforced_spend_limit_reached", "Arrearage",
}

// spent reports whether the money has run out.
func (r report) spent(status int) bool {
	overBudget := status == http.StatusForbidden && r.Metadata.LimitSource != ""
	return status == http.StatusPaymentRequired || overBudget || r.isAny(spentNames...) ||
		r.says("credit balance is too low", "api usage limits", "free allocated quota")
}

// blocksPrompt reports whether a 403 is for one prompt, and not for the key.
func (r report) blocksPrompt() bool {
	hasReasons := len(r.Metadata.Reasons)+len(r.Metadata.Patterns) > 0
	return hasReasons || r.says("moderation", "flagged", "request blocked")
}
