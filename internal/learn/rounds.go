package learn

// Shares of a sheet's distinct rows.
const (
	pageRound = 0.02
	// trial is how much is taught before giving up on a learner that does no better than the vote.
	trial     = 0.12
	maxTaught = 0.6
)

// spreadsheetRounds gives the share of all teaching that is done after each round in a spreadsheet.
var spreadsheetRounds = []float64{2. / 60, 6. / 60, 13. / 60, 24. / 60, 40. / 60, 1}

// minRound is the fewest rows that are worth a round.
const minRound = 10

// Pays reports whether a sheet with so many distinct rows is large enough to be
// taught by default. On a smaller one, even a first round could cost more than it saves.
func Pays(distinctRows int) bool {
	return pageRound*float64(distinctRows) >= minRound
}

// roundSize returns the size of the next round, or 0 if teaching is over.
func (l *Learner) roundSize(p Progress, facts Facts, helps bool) int {
	taught := 0
	var spreadsheets []int
	for _, round := range p.Rounds {
		taught += len(round.Rows)
		if round.Spreadsheet {
			spreadsheets = append(spreadsheets, len(round.Rows))
		}
	}

	budget := min(p.Budget, len(l.groups))
	if p.Budget == 0 && Pays(len(l.groups)) {
		budget = l.part(maxTaught)
	}

	least := max(l.part(pageRound), minRound)
	size := least
	if p.Spreadsheet {
		done := len(spreadsheets)
		if done >= len(spreadsheetRounds) {
			return 0
		}
		if done > 0 {
			least = spreadsheets[done-1] + 1
		}
		size = max(int(spreadsheetRounds[done]*float64(budget))-taught, least)
	}

	// Without a round's worth of labels, the facts rest on the vote's own confidence.
	labelled := max(taught, facts.Learned)
	if p.Budget == 0 && labelled >= l.part(pageRound) {
		if facts.Left < least/2 || !helps && labelled >= l.part(trial) {
			return 0
		}
		size = max(min(size, facts.Left/2), least)
	}
	return max(min(size, budget-taught), 0)
}

// part returns a share of the sheet's distinct rows.
func (l *Learner) part(share float64) int {
	return int(share * float64(len(l.groups)))
}
