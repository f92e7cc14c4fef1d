package learn

// A textModel scores a label for a row by the row's text and vote. It is a ridge
// regression on what the other signals left unexplained.
type textModel struct {
	learner *Learner
	slots   int32     // features share slots if there are too many
	weights []float32 // by slot, then label
	inputs  []entry
}

func (l *Learner) newTextModel() *textModel {
	const maxWeights = 8 << 20

	labels := max(len(l.labels), 1)
	slots := min(l.features+labels+1, maxWeights/labels)
	return &textModel{learner: l, slots: int32(slots), weights: make([]float32, slots*labels)}
}

// fitText fits a model to the examples, and gives each example's candidates their
// text score. That score comes from a fit to other examples only, so its weight
// will be what it is worth on unlabelled rows: none, if the texts tell nothing.
func (l *Learner) fitText(examples []example, w signals) *textModel {
	const folds = 4

	targets := make([][]entry, len(examples))
	for i, ex := range examples {
		targets[i] = residuals(ex, w)
	}

	mean := l.newTextModel()
	model := l.newTextModel()
	for fold := range folds {
		model.fit(examples, targets, func(i int) bool { return i%folds == fold })
		for i := fold; i < len(examples); i += folds {
			model.score(examples[i].row, examples[i].candidates)
		}
		for i, weight := range model.weights {
			mean.weights[i] += weight / folds
		}
	}
	return mean
}

// residuals returns by how much the chances under w miss the truth, for the labels that matter to ex.
func residuals(ex example, w signals) []entry {
	var list []entry
	for i, chance := range w.chances(nil, ex.candidates) {
		label := ex.candidates[i].label
		switch {
		case i == ex.right:
			list = append(list, entry{ex.label, float32(1 - chance)})
		case label != none:
			list = append(list, entry{label, float32(-chance)})
		}
	}
	return list
}

// fit fits the model anew to the examples that are not left out, by coordinate descent on the dual.
func (m *textModel) fit(examples []example, targets [][]entry, leftOut func(i int) bool) {
	const passes, penalty = 3, 0.5

	clear(m.weights)
	duals := make([][maxCandidates + 1]float32, len(examples))
	for range passes {
		for i, ex := range examples {
			if leftOut(i) {
				continue
			}
			m.read(ex.row)
			for t, target := range targets[i] {
				miss := target.weight - m.predict(target.id) - penalty*duals[i][t]
				step := miss / (1 + voteInput*voteInput + penalty)
				duals[i][t] += step
				weights := m.weights[target.id:]
				for _, e := range m.inputs {
					weights[e.id] += step * e.weight
				}
			}
		}
	}
}

// voteInput is the value of the feature that names a row's vote, beside a text of length 1.
const voteInput = 0.3

// read makes a row the model's input. Each entry names the first weight of its slot.
func (m *textModel) read(r row) {
	l := m.learner
	m.inputs = append(m.inputs[:0], l.groups[r.group].vector...)
	m.inputs = append(m.inputs, entry{int32(l.features) + 1 + r.vote, voteInput})
	for i, e := range m.inputs {
		m.inputs[i].id = e.id % m.slots * int32(len(l.labels))
	}
}

func (m *textModel) predict(label int32) float32 {
	var sum float32
	weights := m.weights[label:]
	for _, e := range m.inputs {
		sum += weights[e.id] * e.weight
	}
	return sum
}

// score sets the text score of a row's candidates.
func (m *textModel) score(r row, candidates []candidate) {
	const scale = 3 // from a difference of chances to about one of log odds

	m.read(r)
	for i, c := range candidates {
		if c.label != none {
			candidates[i].signals[textScore] = scale * m.predict(c.label)
		}
	}
}
