package term

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Clean("a\x1b[2J\r\nb\tc\r\u009b\u202eé\xff"), `a\x1b[2J` + "\nb\tc" + `\r\u009b\u202eé` + "\ufffd"},
		{Line(" a\n\tb "), "a b"},
		{Clip("日本語の文章", 7), "日本語…"},
		{Int(-123456), "-123,456"},
		{Int(1234567), "1,234,567"},
		{Count(1, "reply"), "1 reply"},
		{Count(1200, "stored reply"), "1,200 stored replies"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestPipedOutputIsPlain(t *testing.T) {
	var out strings.Builder
	s := NewScreen(&out)
	s.Printf("%s", s.Table([]string{"A", "N"}, [][]string{{s.Paint(Good, "one"), "1"}, {s.Bar(0.01, 10), "22"}}, 1))
	if want := "A     N\none   1\n#    22\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestDataCannotSteerATerminal(t *testing.T) {
	var out strings.Builder
	s := &Screen{w: &out, terminal: true}
	if err := s.JSON("\x1b\u009b<é"); err != nil || out.String() != "\"\\u001b\ufffd<é\"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
