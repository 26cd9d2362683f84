// Package starlark evaluates ASSETS and .star files into targets. It knows
// nothing of actions or asset types.
//
// An [Interpreter] holds the built-in rules. It evaluates a .star file into a module and
// an ASSETS file into a package, asking a [Host] for loads and folder listings, and calls
// a rule's implementation. All code runs under [Limits] of steps, time and memory, and
// takes a [Turn] on a core.
package starlark
