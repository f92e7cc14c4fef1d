package dataset

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestExamplesComeFromTheJobThatIsNamed(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"done.csv": "text,mirror_answer,mirror_final,mirror_source,spam_answer,spam_confidence,spam_votes\n" +
			"Hello,yes,no,review,yes,1,yes (2)\n",
	})
	path := filepath.Join(dir, "done.csv")

	if _, _, err := ReadExamples(path, Options{Prefix: "spam"}); err == nil {
		t.Error("a job without a review took the labels of another")
	}
	_, notes, err := ReadExamples(path, Options{})
	if err != nil || !strings.Contains(strings.Join(notes, "\n"), `"mirror_final", of several jobs`) {
		t.Errorf("got the notes %q and the error %v, want the column named", notes, err)
	}
}
