package learn

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/mirror/mirror/calibrate"
)

// Progress is how far teaching has come. Rows are indexes into the sheet's.
type Progress struct {
	// Labels holds the rows' labels, whether taught or already in hand. A label
	// holds for equal rows too, and is empty where the reviewer could not tell.
	Labels map[int]string
	// Rounds lists the rounds so far, in order.
	Rounds []Round
	// Spreadsheet says that the next round is for a spreadsheet.
	Spreadsheet bool
	// Budget is the number of rows to teach in all, whether or not that pays. If it
	// is 0, as many are taught as pay. If it is negative, no more are.
	Budget int
}

// A Round is rows to be labelled, in order. No two rows of any rounds are equal.
type Round struct {
	Rows        []int
	Spreadsheet bool
}

// A Lesson is what follows from the labels so far.
type Lesson struct {
	// Round is the next round. It has no rows once teaching is over.
	Round Round
	// Answers has each row's label if it has one, and otherwise the learner's
	// answer. It is empty for a row with neither a label, a vote nor a column.
	Answers []string
	// Ranking lists the rows that the audit may keep, the most trusted first. It
	// leaves out those that are labelled or in a round, have no answer or are always reviewed.
	Ranking []int
	Facts   Facts
}

// Ready reports whether the labels that [Learner.Teach] will use are all in. That
// is so when the last round is done or, on a page, three quarters done: the next
// can then be worked out while the reviewer labels the rest.
func (p Progress) Ready() bool {
	needed, _ := p.lastRound()
	return !slices.ContainsFunc(needed, func(row int) bool {
		_, ok := p.Labels[row]
		return !ok
	})
}

// Late returns the rows of the last round whose labels [Learner.Teach] leaves unused.
func (p Progress) Late() []int {
	_, late := p.lastRound()
	return late
}

// lastRound splits the last round into the rows that the next lesson learns from, and those that it does not wait for.
func (p Progress) lastRound() (needed, late []int) {
	if len(p.Rounds) == 0 {
		return nil, nil
	}
	last := p.Rounds[len(p.Rounds)-1]
	if last.Spreadsheet {
		return last.Rows, nil
	}
	split := len(last.Rows) - len(last.Rows)/4
	return last.Rows[:split], last.Rows[split:]
}

// Teach learns from the labels, and plans the next round. Once p is ready, the
// lesson is the same however much of the last round's last quarter is labelled,
// but for those rows' own answers.
func (l *Learner) Teach(p Progress) Lesson {
	given, asked := l.labelsOf(p)
	guesses, helps := l.fit(given)

	var lesson Lesson
	for _, g := range l.order {
		for _, i := range l.groups[g].rows {
			if !asked[g] && l.mayKeep(l.rows[i], guesses[i]) {
				lesson.Ranking = append(lesson.Ranking, i)
			}
		}
	}
	slices.SortStableFunc(lesson.Ranking, func(a, b int) int { return cmp.Compare(guesses[a].doubt, guesses[b].doubt) })

	lesson.Answers = l.answers(p.Labels, guesses)
	lesson.Facts = l.facts(given, guesses, lesson.Ranking)
	lesson.Facts.Left = l.rowsLeft(lesson.Ranking, guesses, asked)
	size := l.roundSize(p, lesson.Facts, helps)
	lesson.Round = Round{Rows: l.chooseRows(size, lesson.Ranking, guesses, asked), Spreadsheet: p.Spreadsheet}
	return lesson
}

// labelsOf returns for each group the label to learn from, and whether it is labelled or in a round.
func (l *Learner) labelsOf(p Progress) (given []int32, asked []bool) {
	given = slices.Repeat([]int32{none}, len(l.groups))
	asked = make([]bool, len(l.groups))
	for g, label := range l.byGroup(p.Labels) {
		given[g] = l.id(label)
		asked[g] = true
	}

	for _, round := range p.Rounds {
		for _, i := range round.Rows {
			asked[l.rows[i].group] = true
		}
	}
	for _, i := range p.Late() {
		given[l.rows[i].group] = none
	}
	return given, asked
}

// byGroup returns the label of each group's first labelled row.
func (l *Learner) byGroup(labels map[int]string) map[int]string {
	groups := make(map[int]string, len(labels))
	for _, i := range slices.Backward(slices.Sorted(maps.Keys(labels))) {
		groups[l.rows[i].group] = labels[i]
	}
	return groups
}

func (l *Learner) answers(labels map[int]string, guesses []guess) []string {
	groups := l.byGroup(labels)
	answers := make([]string, len(l.rows))
	for i, r := range l.rows {
		label, ok := labels[i]
		if !ok {
			label, ok = groups[r.group]
		}
		if !ok && r.answer() != none {
			label = l.labels[guesses[i].label]
		}
		answers[i] = label
	}
	return answers
}

// answer returns the label that a row would have if nothing were learned.
func (r row) answer() int32 {
	if r.column != none {
		return r.column
	}
	return r.vote
}

func (l *Learner) mayKeep(r row, g guess) bool {
	always := func(label int32) bool { return label != none && l.always[label] }
	return r.answer() != none && !always(r.vote) && !always(r.column) && !always(g.label)
}

// rowsLeft estimates how many doubtful rows need a label before the audit can keep
// all the others. The queue would ask for them anyway, so teaching them is free.
func (l *Learner) rowsLeft(ranking []int, guesses []guess, asked []bool) int {
	open := 0
	for _, r := range l.rows {
		if !asked[r.group] {
			open++
		}
	}
	errors := l.errorGoal(open)

	left := map[int]bool{}
	for _, i := range ranking {
		errors -= guesses[i].doubt
		if errors < 0 {
			left[l.rows[i].group] = true
		}
	}
	return len(left)
}

// errorGoal returns how many errors teaching should leave among the open rows. An
// audit has to be sure, so it passes only fewer than are allowed. The goal is a little
// above what it passes half of the time, since the queue can make up for too little
// teaching, and nothing can for too much.
func (l *Learner) errorGoal(open int) float64 {
	audit := calibrate.Audit{Rows: open, Labelled: len(l.rows) - open, MaxError: l.maxError, Delta: l.delta}
	allowed := float64(audit.MayDiffer())
	if float64(open) <= allowed {
		return allowed
	}

	length := audit.Length()
	failing := sort.Search(length, func(wrong int) bool { return audit.Needed(wrong) > length })
	passed := min(allowed, float64(failing)/float64(length)*float64(open))
	return passed + (allowed-passed)/4
}

// chooseRows returns up to size rows that have not been asked: those whose labels
// are expected to mend the most errors and, among them, some at random. The random
// ones show where the learner is sure and wrong.
func (l *Learner) chooseRows(size int, ranking []int, guesses []guess, asked []bool) []int {
	const randomEvery = 10

	if size == 0 {
		return nil
	}
	errors := make([]float64, len(l.groups))
	for _, i := range ranking {
		errors[l.rows[i].group] += guesses[i].doubt
	}
	random := slices.DeleteFunc(slices.Clone(l.order), func(g int) bool { return asked[g] })
	doubtful := slices.Clone(random)
	slices.SortStableFunc(doubtful, func(a, b int) int { return cmp.Compare(errors[b], errors[a]) })

	var rows []int
	chosen := map[int]bool{}
	for n := range min(size, len(random)) {
		from := &doubtful
		if (n+1)%randomEvery == 0 {
			from = &random
		}
		for chosen[(*from)[0]] {
			*from = (*from)[1:]
		}
		chosen[(*from)[0]] = true
		rows = append(rows, l.groups[(*from)[0]].rows[0])
	}
	return rows
}
