// Package mirror makes a language model's answers more often right, and says
// how far to trust each.
//
// A [Solver] draws several replies to a question from a [Model], reads an
// answer from each, and takes a vote. When a reply disagrees with the
// majority, the model compares the two and writes a checklist that guides the
// replies that follow. The [Result] holds the winning answer and a confidence.
//
// The method is Mirror-Consistency (Huang, Ma, Du, Meng, Wang and Lin,
// Findings of EMNLP 2024). Models are in the packages under provider.
package mirror
