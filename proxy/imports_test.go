package proxy_test

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestLinksNoDownloaderDatabaseOrTerminal(t *testing.T) {
	const (
		downloader = `provider/local|internal/model/pool|archive/`
		database   = `database/sql|sqlite|pgx|internal/store`
		terminal   = `cobra|charm|x/term|internal/cli`
	)
	unwanted := regexp.MustCompile(`(?m)^.*(` + downloader + `|` + database + `|` + terminal + `).*$`)
	links := func(pkg string) []string {
		deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		return unwanted.FindAllString(string(deps), -1)
	}

	for name, pkg := range map[string]string{"proxy": ".", "mirror": ".."} {
		if found := links(pkg); found != nil {
			t.Errorf("package %s links %q", name, found)
		}
	}
	if links("../provider/local") == nil {
		t.Error("the check no longer knows the downloader")
	}
}
