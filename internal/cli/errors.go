package cli

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
)

// The exit statuses.
const (
	exitDone      = 0
	exitFailed    = 1
	exitUsage     = 2
	exitAbstained = 3
	// exitUnread says, as shells do for SIGPIPE, that the output's reader has left.
	exitUnread = 141
)

var (
	errInterrupted = errors.New("interrupted")
	// errAbstained sets the exit status of a result that has been printed.
	errAbstained = errors.New("abstained")
)

// report prints err in one line, and returns the exit status that it calls for.
func (a *app) report(err error) int {
	if err == nil {
		return exitDone
	}
	if errors.Is(err, errAbstained) {
		return exitAbstained
	}

	status := exitFailed
	message := err.Error()
	if input, ok := errors.AsType[*mirror.InputError](err); ok {
		status = exitUsage
		if input.Name != "" {
			flag := "--" + strings.ReplaceAll(input.Name, "_", "-")
			message = strings.Replace(message, input.Error(), flag+" "+input.Reason, 1)
		}
	}
	a.err.Printf("%s %s\n", a.err.Paint(term.Bad, "mirror:"), term.Line(message))
	return status
}

// parserNoise is what the messages of cobra and pflag hold that is not for users.
var parserNoise = regexp.MustCompile(`(strconv\.\w+: parsing ".*": )|\s+$`)

// argumentError rewords an error of the command line's parser.
func argumentError(err error, command string) error {
	return llm.Invalid("%s; see '%s --help'", parserNoise.ReplaceAllString(err.Error(), ""), command)
}

// isCancel reports whether err is no more than the end of ctx.
func isCancel(ctx context.Context, err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))
}
