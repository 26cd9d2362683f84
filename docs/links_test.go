// Package docs holds the tests of the manual.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	markdownSpan    = regexp.MustCompile("`[^`\n]*`")
	markdownLink    = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]+))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Error(err)
	}
	return string(text)
}

func prose(t *testing.T, page string) string {
	t.Helper()
	return fenced.ReplaceAllString(read(t, page), "")
}

func pages(t *testing.T) []string {
	t.Helper()
	found, err := filepath.Glob("*.md")
	if err != nil || len(found) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return append(found, "../README.md", "../examples/README.md")
}

func TestLinksLeadSomewhere(t *testing.T) {
	readme := prose(t, "../README.md")
	for _, page := range pages(t) {
		if filepath.Dir(page) == "." && !strings.Contains(readme, "](docs/"+page+")") {
			t.Errorf("README.md does not list docs/%s", page)
		}
		for _, link := range markdownLink.FindAllStringSubmatch(markdownSpan.ReplaceAllString(prose(t, page), ""), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			isAnchor := func(heading []string) bool {
				return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", page, target)
			} else if anchor != "" && !slices.ContainsFunc(markdownHeading.FindAllStringSubmatch(prose(t, target), -1), isAnchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, anchor, target)
			}
		}
	}
}
