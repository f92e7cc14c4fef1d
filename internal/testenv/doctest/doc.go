// Package doctest checks the project's pages: that their links lead somewhere,
// and that their transcripts show what the command prints.
//
// Every ```console block is run, by bash, in order. A page's blocks share one
// folder, which starts with a copy of examples/ and of testdata/PAGE/. Words
// after a fence's language change that:
//
//	```console unchecked     is not run, as it needs a real model or a person
//	```console data=PATH     first copies that public recording, or skips without it
//	```yaml file=NAME        writes the block to that file, in any language
//
// The default model is the stand-in vllm/adder, and every vllm/NAME is served by
// it. "mirror serve … &" runs until the page ends, on a free port that stands in
// for 127.0.0.1:8080.
//
// Output is standard output and standard error together. In what a page shows,
// "…" matches any text, and alone on a line any lines. Run IDs, times, durations,
// versions and the widths of gaps may differ.
package doctest
