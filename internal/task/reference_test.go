package task

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md")

// introduction opens the page. It has ´ for the backquote, which a raw string cannot hold.
const introduction = `<!-- Generated from internal/task/settings.go by:
go test ./internal/task -run Reference -update -->

# Settings

A setting has one name everywhere. With ´--´ before it, it is a flag. It is a key of a [task file](tasks.md) and an
option of a [SPEC](eval.md) as it stands, and with ´_´ for ´-´ it is an option of a [request to the proxy](proxy.md).
A SPEC wins over a flag, and a flag over a task file. A [profile](calibration.md) supplies the settings that it fixes,
and refuses another value for one.

"All" stands for the commands that vote: ask, run, eval, calibrate and serve. "Files" stands for run, eval and
calibrate. ´mirror COMMAND --help´ also lists the flags that are one command's own, and the few defaults that differ:
´serve´ has 1,024 calls in flight, ´eval´ does not stop early, and the seed is random in ´ask´ and ´serve´ and 0
elsewhere.

| Name | Meaning | Default | Flag of | Also in | A profile fixes it |
|---|---|---|---|---|---|
`

func TestReference(t *testing.T) {
	const path = "../../docs/settings.md"
	page := []byte(strings.ReplaceAll(introduction, "´", "`"))
	for _, s := range Settings {
		list := func(uses []Use, names ...string) string {
			var have []string
			for i, use := range uses {
				if s.Use&use != 0 {
					have = append(have, names[i])
				}
			}
			return strings.Join(have, ", ")
		}
		name := "`" + s.Name + "`"
		if s.Short != "" {
			name += ", `-" + s.Short + "`"
		}
		help := strings.ReplaceAll(s.Help, "|", `\|`)
		flagOf := list([]Use{VoteFlag, FileFlag, ServeFlag, WorkerFlag}, "all", "files", "serve", "worker")
		alsoIn := list([]Use{FileKey, CompareOption, RequestOption}, "task", "SPEC", "request")
		page = fmt.Appendf(page, "| %s | %s | %s | %s | %s | %s |\n",
			name, help, s.Default, cmp.Or(flagOf, "none"), alsoIn, list([]Use{Profiled}, "yes"))
	}
	if *update {
		if err := os.WriteFile(path, page, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(path); err != nil || string(have) != string(page) {
		t.Errorf("%s is out of date (%v); run: go test ./internal/task -run Reference -update", path, err)
	}
}

func TestDefaultsAreThoseInForce(t *testing.T) {
	t.Setenv("MIRROR_MODEL", "")
	plain, err := new(Spec).Plan()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range Settings {
		if s.Default == "" || s.Use&Profiled == 0 {
			continue
		}
		given := new(Spec)
		if err := given.Set(s.Name, s.Default); err != nil {
			t.Fatal(err)
		}
		plan, err := given.Plan()
		if err != nil || jsonOf(t, plan.Vote.Settings) != jsonOf(t, plain.Vote.Settings) {
			t.Errorf("%s is not the default of %s (%v)", s.Default, s.Name, err)
		}
	}
}
