// Package compat holds today's code to the promises of every release: that what it stored opens
// whole, and that its flags, variables, routes and JSON keys are still there.
//
// The package is all tests. They use courierd as its users do, as a program with a REST API, so
// they stay true however its insides change. Each folder of testdata was written by one release,
// and is never edited. docs/develop/releases.md says how to add the next.
//
// The race detector would not reach the programs, so a run with -race leaves these tests out.
package compat
