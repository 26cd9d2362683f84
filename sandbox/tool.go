package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

func linkTo(t *program.Tool) stage.Link { return stage.Link{Name: t.Name, Program: t.Program} }

func checkTools(tools []*program.Tool) error {
	for i, t := range tools {
		if err := program.CheckName(t.Name); err != nil {
			return err
		}
		if !filepath.IsAbs(t.Program) {
			return fmt.Errorf("the program of tool %s is not absolute: %q", t.Name, t.Program)
		}
		for _, other := range tools[:i] {
			if other.Name == t.Name && other.Program != t.Program {
				return fmt.Errorf("two tools are named %s: %s and %s", t.Name, other.Program, t.Program)
			}
		}
	}
	return nil
}

// pathLinks lists what is on a command's PATH: its tools, and the interpreters
// that they ask /usr/bin/env for.
func pathLinks(tools []*program.Tool) ([]stage.Link, error) {
	var links []stage.Link
	add := func(l stage.Link) {
		if !slices.ContainsFunc(links, func(have stage.Link) bool { return have.Name == l.Name }) {
			links = append(links, l)
		}
	}
	for _, t := range tools {
		add(linkTo(t))
	}
	for _, t := range tools {
		found, err := program.Interpreters(t.Program)
		if err != nil {
			return nil, fmt.Errorf("tool %s: %w", t.Name, err)
		}
		for _, in := range found {
			if in.Name != "" {
				add(stage.Link{Name: in.Name, Program: in.Path})
			}
		}
	}
	return links, nil
}
