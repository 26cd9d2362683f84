package main

import (
	"debug/elf"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// No workspace reaches every line, and a fused product often changes no byte of one
// sample. So this looks for the instructions themselves, where Go fuses the most.
func TestNoCookerFusesAMultiplyAndAnAdd(t *testing.T) {
	testenv.Program(t, "qemu-aarch64") // Only where the four builds run is the compiling shared.
	t.Parallel()
	program, err := elf.Open(testenv.Abuild(t, "GOARCH=arm64"))
	orFatal(t, err)
	defer program.Close()
	symbols, err := program.Symbols()
	orFatal(t, err)
	text := program.Section(".text")
	code, err := text.Data()
	orFatal(t, err)

	const module = "github.com/abuild/abuild/"
	elsewhere := 0
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Value < text.Addr || s.Value+s.Size > text.Addr+text.Size {
			continue
		}
		fused := 0
		for body := code[s.Value-text.Addr:][:s.Size]; len(body) >= 4; body = body[4:] {
			// FMADD, FMSUB, FNMADD and FNMSUB, of 32 or 64 bits.
			if binary.LittleEndian.Uint32(body)&0xff800000 == 0x1f000000 {
				fused++
			}
		}
		name, ours := strings.CutPrefix(s.Name, module)
		if fused > 0 && ours && reachesAPak(name) {
			t.Errorf("%s has %d fused multiply-adds: round each product, as in float32(a*b) + c", name, fused)
		} else {
			elsewhere += fused
		}
	}
	if elsewhere == 0 {
		t.Error("none was found even in Go's own math, so this test cannot see them")
	}
}

func reachesAPak(function string) bool {
	for _, prefix := range strings.Fields("internal/cook internal/codec internal/source internal/schema internal/modelterms internal/starvalue internal/gpusize pak starlark cmd/abuild/internal/packer") {
		if strings.HasPrefix(function, prefix) {
			return !strings.HasPrefix(function, "internal/cook/probe")
		}
	}
	return false
}
