package glsl

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/cook"
)

// flattenTexts joins files that are named by their indices.
func flattenTexts(texts ...string) (File, error) {
	names := map[string]int{}
	var files []File
	var includes []map[string]int
	for i, text := range texts {
		file, err := Read([]byte(text), i)
		if err != nil {
			return nil, err
		}
		names[fmt.Sprint(`"`, i)], names[fmt.Sprint("<", i)] = i, i
		files, includes = append(files, file), append(includes, names)
	}
	return Flatten(files, includes, nil)
}

func TestFlatten(t *testing.T) {
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{"a /* #include \"9\"\n*/ b // c \\\n #include \"9\"\n\n d\\\ne"}, "a|b|de|"},
		{[]string{"\ufeff # include <1> // x\r\nb\r\n", "a"}, "a|b|"},
		{[]string{"#include \"1\"\n#include \"1\"", "a"}, "a|a|"},
		{[]string{"#include \"1\"\n#include \"1\"", "#pragma once\n#include \"1\"\na"}, "#define ABUILD_ONCE_1|a|"},
		{[]string{"#ifndef A\n#define A\n#include \"1\"\n#endif", "#include \"0\"\nb"}, "#define A|b|"},
		{[]string{"#if 0\n#include \"9\"\n#include X\n#if 1\na\n#else\nb\n#endif\n#elif 1\nc\n#else\nd\n#endif"}, "c|"},
		{[]string{"#define N 2\n#undef N\n#if N\na\n#endif"}, "#define N 2|#undef N|"},
		{[]string{"#ifdef GL_ES\n#define A\n#else\n#ifdef A\nx\n#endif\n#endif\n#ifdef A\na\n#endif"},
			"#if defined GL_ES|#define A|#else |#endif |#if defined A|a|#endif |"},
		{[]string{"#if 0\n#elif VULKAN\n#include \"9\"\n#endif"}, `#if VULKAN|#error "includes 9, which does not exist"|#endif |`},
	} {
		got, err := flattenTexts(c.files...)
		if text := strings.ReplaceAll(got.Text(), "\n", "|"); err != nil || text != c.want {
			t.Errorf("%q gives %q, %v; want %q", c.files, text, err, c.want)
		}
	}
}

func TestConditions(t *testing.T) {
	m := macros{"N": {defined: true, body: "1 + 2"}, "SELF": {defined: true, body: "SELF SELF"}, "F": {defined: true, function: true}}
	for _, text := range []string{
		"N * 2 == 5", "defined N && defined(F) && !defined(X)", "X == 0", "-7 / 2 == -3", "7 % 4 == 3", "(1 << 4 | 1) == 0x11", "010 == 8",
		"2 >= 2 && 2 <= 2 && 1 < 2 && 2 > 1 && 1 != 2", "!(2 < 2 || 2 > 2 || 3 <= 2 || 1 == 2)", "(~0 & 6 ^ 3) == 5", "8 - 2 - 1 == 5", "8 >> 2 == 2",
	} {
		if value, sure := m.evaluate(text); !value || !sure {
			t.Errorf("%s is %v, sure: %v", text, value, sure)
		}
	}
	for _, text := range []string{"", "SELF", "F(1)", "1 / 0", "(1", "1 2", "defined", "1.5", "__VERSION__ > 1", "defined GL_EXT_x"} {
		if _, sure := m.evaluate(text); sure {
			t.Errorf("%q is not left to the compiler", text)
		}
	}
}

func TestErrorsHaveTheirFileAndLine(t *testing.T) {
	doubling := []string{}
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf("#include <%d>\n#include <%[1]d>", i+1))
	}
	for want, files := range map[string][]string{
		"1 line 3: includes 9, which does not exist": {"#include <1>", "/*\n*/\n#include \"9\""},
		"0 line 2: an include needs a file's name":   {"#define X <0>\n#include X"},
		"1 line 1: cycle of includes: 1 -> 2 -> 1":   {"#include <1>", "#include <2>", "#include <1>"},
		"1 line 2: this #if has no #endif":           {"#include <1>\n#endif", "\n#if 1"},
		"1 line 1: this #endif has no #if":           {"#if 1\n#include <1>", "#endif"},
		"0 line 3: this #elif comes after an #else":  {"#if 1\n#else\n#elif 1\n#endif"},
		"0 line 2: this comment has no end":          {"\n/* a\n"},
		"the shader and its includes pass 16 MiB":    append(doubling, strings.Repeat("a", 1<<12)),
	} {
		_, err := flattenTexts(files...)
		if p, ok := errors.AsType[*cook.Problem](err); !ok || !strings.Contains(fmt.Sprint(p.Input, " ", p), want) {
			t.Errorf("got %#v, want %q", err, want)
		}
	}
}

func FuzzFlatten(f *testing.F) {
	f.Add("#define A (1<<2)\n#if A > 1 /* c */\n#include \"1\"\n#elif GL_ES\n#else\n#endif", "#pragma once\n#ifdef GL_x\n#include <1>\n#endif\na")
	f.Fuzz(func(t *testing.T, a, b string) {
		got, _ := flattenTexts(a, b)
		if strings.Count(got.Text(), "\n") != len(got) {
			t.Errorf("a line holds a break: %+v", got)
		}
	})
}
