package learn

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestNearestInAnyScript(t *testing.T) {
	pairs := [][2]string{
		{"My card was declined at the shop", "CARD DECLINED!"},
		{"I want a refund for this order", "ｒｅｆｕｎｄｓ"},
		{"我的银行卡丢了怎么办", "银行卡丢失"},
		{"我想申请退款", "如何退款"},
		{"パスワードを忘れました", "ﾊﾟｽﾜｰﾄﾞの変更"},
		{"ฉันลืมรหัสผ่าน", "เปลี่ยนรหัสผ่าน"},
		{"ฉันต้องการคืนเงิน", "ขอคืนเงินได้ไหม"},
		{"Я потерял карту", "КАРТА потеряна"},
		{"أريد استرداد أموالي", "استرداد المبلغ"},
		{"मेरा कार्ड खो गया", "कार्ड नहीं मिला"},
		{"비밀번호를 잊어버렸어요", "비밀번호 변경"},
		{"😡😡", "so 😡"},
	}
	var texts []string
	for _, pair := range pairs {
		texts = append(texts, pair[0])
	}

	index := NewIndex(texts)
	for row, pair := range pairs {
		got := index.Nearest(pair[1], 1, nil)[0]
		if got.Row != row || got.Likeness == 0 {
			t.Errorf("nearest to %q is %q at %.2f, want %q", pair[1], texts[got.Row], got.Likeness, pair[0])
		}
	}
}

func TestLikenessIsTheMeanOfTwoCosines(t *testing.T) {
	// In an index of one row, all of its features are equally rare. "ab" has one
	// of the three words and pairs of "ab cd", and three of its six runs of characters.
	got := NewIndex([]string{"ab cd"}).Nearest("ab", 1, nil)[0].Likeness
	want := (math.Sqrt(1.0/3) + math.Sqrt(3.0/6)) / 2
	if math.Abs(got-want) > 1e-6 {
		t.Errorf("likeness = %v, want %v", got, want)
	}
}

func rowsOf(matches []Match) []int {
	var rows []int
	for _, m := range matches {
		rows = append(rows, m.Row)
	}
	return rows
}

func TestNearestSkipsAndFillsUp(t *testing.T) {
	index := NewIndex([]string{"", "lost card", "refund", "lost card", "lost phone"})
	sameCells := func(row int) bool { return row == 1 || row == 3 }
	tests := []struct {
		text string
		k    int
		skip func(int) bool
		want []int
	}{
		{"lost card", 3, nil, []int{1, 3, 4}},
		{"lost card", 9, sameCells, []int{4, 0, 2}},
		{"?\xff", 2, nil, []int{0, 1}},
		{"lost card", 0, nil, nil},
	}
	for _, tt := range tests {
		if got := rowsOf(index.Nearest(tt.text, tt.k, tt.skip)); !slices.Equal(got, tt.want) {
			t.Errorf("Nearest(%q, %d) = %v, want %v", tt.text, tt.k, got, tt.want)
		}
	}
	if got := NewIndex(nil).Nearest("lost card", 5, nil); len(got) > 0 {
		t.Errorf("an empty index found %v", got)
	}
}

func TestAddedRowsChangeAResultOnlyByEnteringIt(t *testing.T) {
	m := newMaker(1)
	texts := m.texts(500, 12)
	before := NewIndex(texts[:300])
	after := NewIndex(texts)
	added := func(row int) bool { return row >= 300 }

	var wg sync.WaitGroup
	for _, question := range m.texts(8, 12) {
		wg.Go(func() {
			want := before.Nearest(question, 5, nil)
			if got := after.Nearest(question, 5, added); !slices.Equal(got, want) {
				t.Errorf("the old rows nearest to %q are %v, and were %v", question, got, want)
			}
		})
	}
	wg.Wait()
}

func TestLongTextsAreSampled(t *testing.T) {
	m := newMaker(2)
	var texts []string
	for topic := range 16 {
		texts = append(texts, m.text(topic, 4000))
	}
	index := NewIndex(texts)

	for topic := range texts {
		if size := len(index.vectors[topic]); size > 600 {
			t.Errorf("a text of %d words keeps %d features", len(strings.Fields(texts[topic])), size)
		}
		if got := index.Nearest(m.text(topic, 1000), 1, nil)[0].Row; got != topic {
			t.Errorf("nearest to a text on topic %d is on %d", topic, got)
		}
	}
}
