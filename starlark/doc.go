// Package starlark evaluates ASSETS and .star files into targets. It knows
// nothing of actions or asset types.
//
//   - An [Interpreter] holds the built-in rules. It evaluates a .star file into a
//     [Module] and an ASSETS file into a [Package], asking a [Host] for loads and
//     folder listings, and runs all code under limits of steps, time and memory.
//   - A [Package] is plain data. Its targets name their [Rule] by ID, and hold
//     their attributes encoded by a [Codec], with each select still open.
//   - [Label] and [Pattern] name targets and files.
//   - [Provider] and [Depset] are what rules hand to one another.
//   - [Format] lays a file out.
package starlark
