// Package conformance tests mirror's wire formats against the vendors' own SDKs,
// on loopback. It is a module of its own, so that mirror never depends on them.
// The script run, in this directory, installs what the tests need and runs them.
package conformance
