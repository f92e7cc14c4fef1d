package learn

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTeachingMendsAVoteThatIsSureAndWrong(t *testing.T) {
	sheet, truth := newMaker(1).sheet(1000, 12, 0.05, true)
	for i, label := range truth {
		if label == "label 3" || label == "label 4" {
			sheet.Rows[i].Vote = "label 7"
		}
	}

	p, lesson := teachAll(New(sheet), Progress{}, truth)
	if wrong := countWrong(lesson, truth); wrong > 50 || len(p.Labels) > 200 {
		t.Errorf("%d rows are wrong after %d labels, want at most 50 after at most 200", wrong, len(p.Labels))
	}
	facts := lesson.Facts
	if facts.LearnerRight <= facts.FirstRight || facts.Changed < 100 {
		t.Errorf("facts show too little gain: %+v", facts)
	}
	if c := facts.Changes[0]; c.From != "label 7" || c.To != "label 3" && c.To != "label 4" || c.Taught == 0 {
		t.Errorf("the commonest change is %+v", c)
	}
}

func TestTeachingEndsWhereItDoesNotPay(t *testing.T) {
	tests := []struct {
		name        string
		rows        int
		wrong       float64
		least, most int
	}{
		{"a small sheet", 499, 0.3, 0, 0},
		{"votes that are all right", 1000, 0, 20, 20},
		{"texts that tell nothing", 1000, 0.3, 20, 160},
	}
	for _, tt := range tests {
		sheet, truth := newMaker(2).sheet(tt.rows, 2, tt.wrong, false)
		p, lesson := teachAll(New(sheet), Progress{}, truth)
		if taught := len(p.Labels); taught < tt.least || taught > tt.most {
			t.Errorf("%s: taught %d rows, want %d to %d", tt.name, taught, tt.least, tt.most)
		}
		if lesson.Facts.Changed > 0 {
			t.Errorf("%s: the learner overruled %d votes", tt.name, lesson.Facts.Changed)
		}
	}
}

func TestBudgetIsSpentInFull(t *testing.T) {
	sheet, truth := newMaker(3).sheet(300, 3, 0, true)
	l := New(sheet)
	for budget, want := range map[int]int{-1: 0, 1: 1, 35: 35, 200: 200, 999: 300} {
		for _, spreadsheet := range []bool{false, true} {
			p, _ := teachAll(l, Progress{Budget: budget, Spreadsheet: spreadsheet}, truth)
			if len(p.Labels) != want || spreadsheet && len(p.Rounds) > 6 {
				t.Errorf("a budget of %d taught %d rows in %d rounds", budget, len(p.Labels), len(p.Rounds))
			}
		}
	}
}

func TestSpreadsheetRoundsGrow(t *testing.T) {
	sheet, truth := newMaker(4).sheet(1000, 40, 0.5, true)
	p, _ := teachAll(New(sheet), Progress{Spreadsheet: true}, truth)

	var sizes []int
	for _, round := range p.Rounds {
		sizes = append(sizes, len(round.Rows))
	}
	if len(sizes) < 3 || len(sizes) > 6 || !slices.IsSorted(sizes) || sizes[0] == sizes[1] {
		t.Errorf("rounds of %v, want three to six that grow", sizes)
	}
}

func TestAnotherProcessAgreesAndNeedNotWaitForTheRoundToEnd(t *testing.T) {
	sheet, truth := newMaker(5).sheet(1000, 12, 0.3, true)
	l := New(sheet)
	done, _ := teachAll(l, Progress{Budget: 100}, truth)
	done.Budget = 200
	want := l.Teach(done)

	early := done
	early.Labels = maps.Clone(done.Labels)
	last := done.Rounds[len(done.Rounds)-1].Rows
	for _, row := range last[15:] {
		delete(early.Labels, row)
	}
	if !early.Ready() {
		t.Fatal("not ready after 15 of 20 rows")
	}
	got := New(sheet).Teach(early)
	for _, row := range last[15:] {
		got.Answers[row] = truth[row]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	delete(early.Labels, last[14])
	if early.Ready() {
		t.Error("ready after 14 of 20 rows")
	}
	sheet.Seed = "another"
	if slices.Equal(New(sheet).Teach(done).Round.Rows, want.Round.Rows) {
		t.Error("another seed gives the same round")
	}
}

func TestEqualRowsAreAskedOnceAndTheCommonestFirst(t *testing.T) {
	sheet, truth := newMaker(6).sheet(40, 3, 0.2, true)
	for range 5 {
		sheet.Rows = append(sheet.Rows, sheet.Rows[7])
		truth = append(truth, truth[7])
	}
	attached := sheet.Rows[7]
	attached.Key = "the same text with another attachment"
	sheet.Rows = append(sheet.Rows, attached)
	truth = append(truth, "label 0")

	p, lesson := teachAll(New(sheet), Progress{Budget: 99}, truth)
	if len(p.Labels) != 41 || p.Rounds[0].Rows[0] != 7 {
		t.Errorf("asked %d rows, beginning with %d; want 41, beginning with 7", len(p.Labels), p.Rounds[0].Rows[0])
	}
	if !slices.Equal(lesson.Answers, truth) || len(lesson.Ranking) > 0 {
		t.Errorf("answers = %q, and %v are still ranked", lesson.Answers, lesson.Ranking)
	}
}

func TestAnswersAndRanking(t *testing.T) {
	split := []Support{{"yes", 0.6}, {"no", 0.4}}
	l := New(Sheet{
		Labels: []string{"yes", "no", "fraud"}, Always: []string{"fraud"}, MaxError: 0.05, Delta: 0.1,
		Rows: []Row{
			{Text: "split", Vote: "yes", Support: split},
			{Text: "unanimous", Vote: "yes"},
			{Text: "backed column", Vote: "no", Column: "no"},
			{Text: "doubted column", Vote: "yes", Column: "no"},
			{Text: "failed"},
			{Text: "not allowed", Vote: "maybe"},
			{Text: "always by vote", Vote: "fraud", Column: "yes"},
			{Text: "always by column", Vote: "yes", Column: "fraud"},
			{Text: "untold", Vote: "yes"},
			{Text: "in hand", Vote: "yes"},
			{Text: "in hand", Vote: "yes"},
			{Text: "in hand", Vote: "yes"},
		},
	})
	lesson := l.Teach(Progress{Labels: map[int]string{8: "", 10: "yes", 11: "no"}})

	want := []string{"yes", "yes", "no", "no", "", "", "yes", "fraud", "", "yes", "yes", "no"}
	if !slices.Equal(lesson.Answers, want) {
		t.Errorf("answers = %q, want %q", lesson.Answers, want)
	}
	if len(lesson.Ranking) != 4 || !slices.Equal(lesson.Ranking[:2], []int{2, 1}) {
		t.Errorf("ranking = %v, want 2 and 1 before 0 and 3", lesson.Ranking)
	}
}

func TestEnoughLabelsInHandNeedNoTeaching(t *testing.T) {
	sheet, truth := newMaker(7).sheet(800, 4, 0.3, true)
	inHand := map[int]string{}
	for row := range 400 {
		inHand[row] = truth[row]
	}

	lesson := New(sheet).Teach(Progress{Labels: inHand})
	if len(lesson.Round.Rows) > 0 || len(lesson.Ranking) != 400 || countWrong(lesson, truth) > 20 {
		t.Errorf("%d of %d are wrong; facts: %+v", countWrong(lesson, truth), len(lesson.Ranking), lesson.Facts)
	}
}

func TestAColumnIsTrustedAsFarAsItDeserves(t *testing.T) {
	for _, good := range []bool{true, false} {
		m := newMaker(8)
		sheet, truth := m.sheet(600, 5, 0.1, false)
		for i := range sheet.Rows {
			sheet.Rows[i].Column = truth[i]
			if !good {
				sheet.Rows[i].Column = sheet.Labels[m.random.IntN(5)]
			}
		}

		_, lesson := teachAll(New(sheet), Progress{Budget: 60}, truth)
		if wrong := countWrong(lesson, truth); good && wrong > 0 || wrong > 80 {
			t.Errorf("good column: %t; %d rows are wrong", good, wrong)
		}
	}
}

func TestSheetsWithNothingToLearn(t *testing.T) {
	for _, sheet := range []Sheet{
		{},
		{Rows: []Row{{Text: "no labels", Vote: "a"}}},
		{Rows: []Row{{Key: "1", Vote: "a"}, {Key: "2"}}, Labels: []string{"a"}},
	} {
		sheet.MaxError = 0.05
		sheet.Delta = 0.1
		truth := slices.Repeat([]string{"a"}, len(sheet.Rows))
		if _, lesson := teachAll(New(sheet), Progress{Budget: 5}, truth); !slices.Equal(lesson.Answers, truth) {
			t.Errorf("answers = %q, want %q", lesson.Answers, truth)
		}
	}
}
