// Package bench holds the benchmarks behind the figures in the docs.
package bench
