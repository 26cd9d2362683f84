package model

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxName leaves room for an index and a usage within a file name's 255 bytes.
const maxName = 200

// cleanName makes an artist's name one element of a path, since a pak can be
// extracted to files, and frees "#" for its meaning in asset names.
func cleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`/\#`, r) {
			return '_'
		}
		return r
	}, norm.NFC.String(name))
	if len(name) > maxName {
		name = strings.ToValidUTF8(name[:maxName], "")
	}
	if strings.Trim(name, ". ") == "" {
		return ""
	}
	return name
}

// partNames makes names distinct, even to a file system that ignores case. An
// empty one becomes its index, and every holder of a repeated one gets its index
// after a dot. A name that is unique in the file always stays as it is.
func partNames(names []string) []string {
	caser := cases.Fold()
	// Lowering the upper case as well joins the few letters that only simple
	// case mapping does, such as the dotless i.
	fold := func(s string) string { return caser.String(strings.ToLower(strings.ToUpper(s))) }
	return distinguish(names, fold, make([]bool, len(names)))
}

// nodeNames is partNames for what never becomes a file, so case counts. A joint whose
// name no other joint has keeps it, as it does in a file of clips that lacks the mesh
// of the same name.
func nodeNames(names []string, isJoint []bool) []string {
	return distinguish(names, func(s string) string { return s }, isJoint)
}

func distinguish(names []string, fold func(string) string, favored []bool) []string {
	out := make([]string, len(names))
	holders, favorites := map[string]int{}, map[string]int{}
	for i, name := range names {
		out[i] = cleanName(name)
		if holders[fold(out[i])]++; favored[i] {
			favorites[fold(out[i])]++
		}
	}
	for i, name := range out {
		if name != "" && (holders[fold(name)] == 1 || favored[i] && favorites[fold(name)] == 1) {
			continue
		}
		for again := true; again; again = holders[fold(name)] > 0 {
			if name != "" {
				name += "."
			}
			name += strconv.Itoa(i)
		}
		out[i] = name
		holders[fold(name)]++
	}
	return out
}

// text fits a string to a cooked asset, where a NUL would end it.
func text(s string) string { return strings.ReplaceAll(s, "\x00", "") }
