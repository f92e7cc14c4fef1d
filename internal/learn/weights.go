package learn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// An example is a labelled row as the learner sees it.
type example struct {
	row        row
	label      int32
	candidates []candidate
	right      int // the candidate that is, or stands for, the label
}

// firstWeights are the signals' weights before any label. The column weighs as
// much as all that comes from the votes.
var firstWeights = signals{
	isVote: 0.5, voteShare: 1.5, voteLog: 1.5, nearVotes: 1, nearLog: 0.5,
	nearLabels: 1, isColumn: 5, textScore: 1,
}

// chances appends to list the chance that each candidate is right: the softmax of their weighted signals.
func (w *signals) chances(list []float64, candidates []candidate) []float64 {
	for i := range candidates {
		var score float32
		for s, weight := range w {
			score += weight * candidates[i].signals[s]
		}
		list = append(list, float64(score))
	}

	top := slices.Max(list)
	total := 0.0
	for i, score := range list {
		list[i] = math.Exp(score - top)
		total += list[i]
	}
	for i := range list {
		list[i] /= total
	}
	return list
}

// fitWeights returns the weights that best explain the examples, under a normal
// prior around firstWeights. It uses Newton's method, beginning at w. Only the
// first count signals take part, and the others get no weight.
func fitWeights(w signals, count int, examples []example) signals {
	const maxSteps, maxStep, enough = 30, 1.5, 0.02

	clear(w[count:])
	for range maxSteps {
		gradient, hessian := derivatives(w, examples)
		var factors mat.Cholesky
		if !factors.Factorize(hessian.SliceSym(0, count)) {
			break // only rounding can cause this, since the prior keeps the Hessian positive
		}
		var step mat.VecDense
		if err := factors.SolveVecTo(&step, gradient.SliceVec(0, count)); err != nil {
			break
		}

		length := step.Norm(2)
		for s := range count {
			w[s] -= float32(step.AtVec(s) * min(1, maxStep/length))
		}
		if length < enough {
			break
		}
	}
	return w
}

// derivatives returns the gradient and the Hessian of the negative log posterior at w.
func derivatives(w signals, examples []example) (*mat.VecDense, *mat.SymDense) {
	gradient := make([]float64, signalCount)
	hessian := make([]float64, signalCount*signalCount)
	for s := range w {
		for t := range w {
			precision := priorPrecision(s, t)
			gradient[s] += precision * float64(w[t]-firstWeights[t])
			hessian[s*signalCount+t] = precision
		}
	}

	var chances []float64
	for _, ex := range examples {
		chances = w.chances(chances[:0], ex.candidates)
		var mean [signalCount]float64
		for i, chance := range chances {
			for s, value := range &ex.candidates[i].signals {
				mean[s] += chance * float64(value)
			}
		}
		for s, value := range &ex.candidates[ex.right].signals {
			gradient[s] += mean[s] - float64(value)
		}

		for i, chance := range chances {
			var offset [signalCount]float64
			for s, value := range &ex.candidates[i].signals {
				offset[s] = float64(value) - mean[s]
				for t := range s + 1 {
					hessian[t*signalCount+s] += chance * offset[s] * offset[t]
				}
			}
		}
	}
	return mat.NewVecDense(signalCount, gradient), mat.NewSymDense(signalCount, hessian)
}

// priorPrecision returns an entry of the inverse of the prior's covariance. The
// prior is firm on the proportions of the vote's three signals, so that a few labels
// cannot spoil the vote's ranking, and loose on how far the vote can be trusted.
func priorPrecision(s, t int) float64 {
	const firm, loose, others = 1, 0.15, 0.5

	vote := firstWeights[:voteLog+1]
	if s >= len(vote) || t >= len(vote) {
		if s == t {
			return others
		}
		return 0
	}

	var squares float32
	for _, weight := range vote {
		squares += weight * weight
	}
	precision := (loose - firm) * float64(vote[s]*vote[t]/squares)
	if s == t {
		precision += firm
	}
	return precision
}

// loss returns the negative log likelihood of the examples.
func (w *signals) loss(examples []example) float64 {
	var chances []float64
	loss := 0.0
	for _, ex := range examples {
		chances = w.chances(chances[:0], ex.candidates)
		loss -= math.Log(chances[ex.right])
	}
	return loss
}
