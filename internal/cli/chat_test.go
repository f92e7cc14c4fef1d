package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mirror/mirror/internal/testenv/standin"
)

func TestProfileFittedOnPartlyLabelledChats(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Config{})
	dir := t.TempDir()
	const asked = `{"messages":[{"role":"system","content":%q},{"role":"user","content":"Hi"},` +
		`{"role":"assistant","content":"Hello"},{"role":"user","content":"%d plus 7?"}`
	var rows strings.Builder
	for i := range 100 {
		fmt.Fprintf(&rows, asked, "Add.", i)
		if i%2 == 0 {
			fmt.Fprintf(&rows, `,{"role":"assistant","content":"%d"}`, i+7)
		}
		rows.WriteString("]}\n")
	}
	writeFile(t, filepath.Join(dir, "chats.jsonl"), rows.String())
	writeFile(t, filepath.Join(dir, "other.jsonl"), fmt.Sprintf(asked+"]}", "Be rude.", 1))

	for _, step := range []struct{ command, want string }{
		{"calibrate chats.jsonl -o p.json -n 3 --method self", "50 of 100 rows have a known answer"},
		{"run chats.jsonl --limit 1 --profile p.json", `"calibrated":true`},
		{"run other.jsonl --profile p.json", `"calibrated":false`},
	} {
		out, err := mirrorIn(t, dir, strings.Fields(step.command+" -m vllm/adder@"+server.URL)...).CombinedOutput()
		if err != nil || !strings.Contains(string(out), step.want) {
			t.Fatalf("%s: %v; want %s in:\n%s", step.command, err, step.want, out)
		}
	}
}
