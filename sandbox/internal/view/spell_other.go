//go:build !darwin

package view

func spell(p string, _ bool) string { return p }
