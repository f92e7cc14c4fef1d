package wording_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/mirror/mirror/internal/kind/wording"
)

func likeness(question, a, b string) float64 {
	q := wording.Question(question)
	return wording.Likeness(wording.Read(a, q), wording.Read(b, q))
}

func TestAlike(t *testing.T) {
	const question = "Which is the longest river in France, the Loire or another?"
	for _, c := range []struct {
		a, b  string
		alike bool
	}{
		{"The longest river in France is the Rhône.", "It's the RHONE, I believe.", true},
		{"The longest river in France is the Rhône.", "The longest river in France is the Seine.", false},
		{"The Seine runs 1,006 km to the sea.", "The Seine runs 1006 km [2].", true},
		{"The Seine runs 1,006 km to the sea.", "The Seine runs 777 km to the sea.", false},
		{"Winter water cools to -3 degrees.", "Winter water cools to 3 degrees.", false},
		{"The Seine crosses three regions.", "The Seine crosses four regions.", false},
		{"The Seine is safe for swimming.", "The Seine isn’t safe for swimming.", false},
		{"The Loire.", "the Loire", true},
		{"The Loire.", "Another.", false},
		{"最长的是卢瓦尔河。", "卢瓦尔河最长。", true},
		{"Это Луара.", "Сена.", false},
		{"Das Wasser der Seine ist zum Baden geeignet.", "Das Wasser der Seine ist nicht zum Baden geeignet.", false},
		{"В реке можно купаться летом.", "В реке нельзя купаться летом.", false},
		{"夏天可以在河里游泳。", "夏天不可以在河里游泳。", false},
		{"여름에는 강에서 수영할 수 있습니다.", "여름에는 강에서 수영할 수 없습니다.", false},
		{"The Seine is safe to swim. Do not dive.", "The Seine is not safe to swim. Do not dive.", false},
		{"The Seine is safe to swim. Do not dive.", "Never dive, though the Seine is safe to swim.", true},
		{"这条河流经三个大区。", "这条河流经五个大区。", false},
		{"يمر النهر عبر ٣ مناطق", "يمر النهر عبر ٥ مناطق", false},
		{
			"คุณควรไปเที่ยวทะเลที่ภูเก็ตในช่วงฤดูร้อนเพราะน้ำใสมาก",
			"รัฐบาลประกาศขึ้นภาษีน้ำมันเพื่อลดการขาดดุลงบประมาณในปีหน้า", false,
		},
		{"คุณควรไปเที่ยวทะเลที่ภูเก็ต", "ไปเที่ยวทะเลที่ภูเก็ตดีกว่า", true},
		{"それはとてもいいことだとおもいます。", "きのうからあめがふっていて、とまらずにいます。", false},
		{"C'est le fleuve qui traverse Lyon avant la mer.", "C'est le fleuve qui traverse Nantes avant la mer.", false},
		{"Surely the Seine wins that contest.", "Clearly the Seine wins that contest.", true},
		{"Loire wins, given its vast basin.", "Another wins, given its vast basin.", false},
		{"git push --force origin main", "git push origin main", false},
		{"```\nfor x in xs:\n  s += x\n  return s\n```", "```\nfor x in xs:\n  s += x\nreturn s\n```", false},
		{"```\nfor x in xs:\n  s += x\nreturn s\n```", "```\nfor x in xs:\n\ts+=x\n\nreturn s\n```", true},
		{"...", "!", false},
		{"```sql\nSELECT name\nFROM users LIMIT 10;\n```", "select name from users limit 10", true},
		{"SELECT name FROM users WHERE age > 30 LIMIT 10", "SELECT name FROM users WHERE age < 30 LIMIT 10", false},
		{"SELECT name FROM users", "SELECT name FROM users WHERE active", false},
		{"SELECT a FROM t WHERE b = 'X'", "SELECT a FROM t WHERE b = 'x'", false},
		{"Here it is:\n```go\nreturn a + b\n```", "```go\nreturn a+b\n```\nThat adds them.", true},
		{"Here it is:\n```go\nreturn a + b\n```", "Here it is:\n```go\nreturn a - b\n```", false},
		{"def f(a, b): return max(a, b) == 1", "def f(a, b): return max(a, b) != 1", false},
	} {
		if got := likeness(question, c.a, c.b); got >= wording.Alike != c.alike {
			t.Errorf("%q and %q: likeness %.2f", c.a, c.b, got)
		}
	}
}

func TestCodeQuotedFromTheQuestionIsNoAgreement(t *testing.T) {
	const question, quote = "Review this: if a < b { free(p) } else if a > b { free(p) }", "\n```c\nif a < b { " +
		"free(p) }\n```"
	if got := likeness(question, "It frees memory twice:"+quote, "The style is fine:"+quote); got >= wording.Alike {
		t.Errorf("unlike reviews: %.2f", got)
	}
	if got := likeness(question, "It frees memory twice:"+quote, "Memory is freed twice:"+quote); got < wording.Alike {
		t.Errorf("like reviews: %.2f", got)
	}
	if got := likeness(question, "Drop it:"+quote, "Drop it:\n```c\nif a > b { free(p) }\n```"); got >= wording.Alike {
		t.Errorf("unlike quotes: %.2f", got)
	}
}

func TestLikenessIsASymmetricShare(t *testing.T) {
	text := rapid.StringMatching("(select |from |not |a |river |-?[0-9]{1,2} |```|\n|[(=;)河é]){0,12}")
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		if got := likeness("river", a, b); !(got >= 0 && got <= 1) || got != likeness("river", b, a) {
			t.Fatalf("likeness %v one way, and %v the other", got, likeness("river", b, a))
		}
	})
}
