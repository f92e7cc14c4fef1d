// Package learn learns from a reviewer's labels, without a model.
//
// An [Index] finds the rows most like a text. A [Learner] chooses the rows of a
// sheet that are worth teaching, and then answers and ranks the others for the
// audit. [Shares] estimates how common each label is once a review has ended.
//
// Every result is a function of its arguments alone. The audit's promise rests
// on nothing that is learned here: a poor learner costs only the reviewer's time.
package learn
