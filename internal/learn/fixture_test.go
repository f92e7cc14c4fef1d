package learn

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A maker invents sheets. Each label has a few words of its own, among common ones of very unequal frequency.
type maker struct {
	random *rand.Rand
	zipf   *rand.Zipf
	words  []string
}

func newMaker(seed uint64) *maker {
	const letters = "eeettaaooiinnsshrdlcumwfgypb"

	m := &maker{random: rand.New(rand.NewPCG(seed, 0))}
	for range 20_000 {
		word := make([]byte, 3+m.random.IntN(6))
		for i := range word {
			word[i] = letters[m.random.IntN(len(letters))]
		}
		m.words = append(m.words, string(word))
	}
	m.zipf = rand.NewZipf(m.random, 1.2, 2, uint64(len(m.words)-1))
	return m
}

// text returns so many words, of which every fourth belongs to topic.
func (m *maker) text(topic, length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = m.words[m.zipf.Uint64()]
		if i%4 == 0 {
			words[i] = m.words[10_000+6*topic+m.random.IntN(6)]
		}
	}
	return strings.Join(words, " ")
}

func (m *maker) texts(rows, length int) []string {
	texts := make([]string, rows)
	for i := range texts {
		texts[i] = m.text(m.random.IntN(77), length)
	}
	return texts
}

// sheet returns a sheet and its true labels. A share of its votes go to the next
// label, with full confidence. Its texts tell the truth if telling is set, and otherwise nothing.
func (m *maker) sheet(rows, labels int, wrong float64, telling bool) (Sheet, []string) {
	sheet := Sheet{MaxError: 0.05, Delta: 0.1, Seed: "seed"}
	for label := range labels {
		sheet.Labels = append(sheet.Labels, fmt.Sprint("label ", label))
	}

	var truth []string
	for range rows {
		label := m.random.IntN(labels)
		vote := label
		if m.random.Float64() < wrong {
			vote = (label + 1) % labels
		}
		topic := label
		if !telling {
			topic = m.random.IntN(labels)
		}
		sheet.Rows = append(sheet.Rows, Row{Text: m.text(topic, 12), Vote: sheet.Labels[vote]})
		truth = append(truth, sheet.Labels[label])
	}
	return sheet, truth
}

// teachAll labels round after round until teaching is over.
func teachAll(l *Learner, p Progress, truth []string) (Progress, Lesson) {
	p.Labels = map[int]string{}
	for {
		lesson := l.Teach(p)
		if len(lesson.Round.Rows) == 0 {
			return p, lesson
		}
		p.Rounds = append(p.Rounds, lesson.Round)
		for _, row := range lesson.Round.Rows {
			p.Labels[row] = truth[row]
		}
	}
}

func countWrong(lesson Lesson, truth []string) int {
	wrong := 0
	for _, row := range lesson.Ranking {
		if lesson.Answers[row] != truth[row] {
			wrong++
		}
	}
	return wrong
}
