package program

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

var shebangs = map[string][]string{
	"echo":                                  nil,
	"#!\n":                                  nil,
	"#! /bin/sh -e\nexit":                   {"/bin/sh"},
	"#!/usr/bin/env python3":                {"/usr/bin/env", "python3"},
	"#!/usr/bin/env -S -u X A=b\tperl -w\n": {"/usr/bin/env", "perl"},
	"#!/usr/bin/env -Snode\n":               {"/usr/bin/env", "node"},
	"#!/bin/sh\n'''exec' \"/a b/python\" \"$0\" \"$@\"\n": {"/bin/sh", "/a b/python"},
}

func TestShebang(t *testing.T) {
	for head, want := range shebangs {
		if got := parseShebang(head); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", head, got, want)
		}
	}
}

func FuzzShebang(f *testing.F) {
	for head := range shebangs {
		f.Add(head)
	}
	f.Fuzz(func(t *testing.T, head string) {
		for _, name := range parseShebang(head) {
			if name == "" || !strings.Contains(head, name) {
				t.Errorf("got %q", name)
			}
		}
	})
}

// loaderCache lists liba.so twice, first for particular CPUs.
func loaderCache() []byte {
	cache := []byte("glibc-ld.so.cache1.1")
	for _, word := range []uint32{2, 0, 0, 0, 0, 0, 0, 0, 101, 96, 0, 1, 1, 0, 101, 109, 0, 0, 0} {
		cache = binary.NativeEndian.AppendUint32(cache, word)
	}
	return append(cache, "/avx/liba.so\x00/lib/liba.so\x00"...)
}

func TestLoaderCache(t *testing.T) {
	if got := cachedPaths(loaderCache(), "liba.so"); !slices.Equal(got, []string{"/lib/liba.so"}) {
		t.Errorf("got %q", got)
	}
	if got := cachedPaths(loaderCache(), "liba"); got != nil {
		t.Errorf("got %q", got)
	}
}

func FuzzLoaderCache(f *testing.F) {
	f.Add(loaderCache())
	f.Fuzz(func(t *testing.T, cache []byte) {
		for _, path := range cachedPaths(cache, "liba.so") {
			if !bytes.Contains(cache, []byte(path)) {
				t.Errorf("got %q", path)
			}
		}
	})
}

func FuzzObject(f *testing.F) {
	f.Add(readHead("/bin/true", 1<<16))
	f.Fuzz(func(t *testing.T, file []byte) {
		if o := readObject(bytes.NewReader(file)); o != nil {
			for _, name := range append(o.needed, o.loader) {
				if !bytes.Contains(file, []byte(name)) {
					t.Errorf("got %q", name)
				}
			}
		}
	})
}
