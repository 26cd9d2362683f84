// Package rules holds the built-in rules and the stock platforms. They are Starlark,
// on the API that a studio's own rules use.
package rules

import "embed"

// Files has a .star file for each family of rules, and the platforms in ASSETS.
//
//go:embed *.star ASSETS
var Files embed.FS

// Platforms names the stock platforms, for those who have not evaluated Files.
func Platforms() []string {
	return []string{"android", "android-etc2", "ios", "linux", "macos", "web", "web-mobile", "windows"}
}
