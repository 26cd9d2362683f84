package ctest

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// A Machine is a compiler, and a way to run what it makes.
type Machine struct {
	Name        string
	BigEndian   bool
	PointerSize int

	compiler    string
	flags, link []string
	emulator    string
	zstd        string // Debian's folder of libraries for it

	once       sync.Once
	version    string // the compiler's, for keys
	missing    error
	compresses bool
}

// The machines. Native has ASan and UBSan where the compiler has them.
var (
	Native = &Machine{Name: "native", PointerSize: pointerSize, BigEndian: bigEndian, compiler: "cc", flags: sanitizers}
	TSan   = &Machine{Name: "tsan", PointerSize: pointerSize, BigEndian: bigEndian, compiler: "cc", flags: []string{"-g", "-fsanitize=thread"}}
	I686   = &Machine{
		Name: "i686", PointerSize: 4, compiler: "i686-linux-gnu-gcc", flags: []string{"-msse2", "-mfpmath=sse"}, link: []string{"-static"},
		zstd: "i386-linux-gnu",
	}
	ARM64 = &Machine{
		Name: "arm64", PointerSize: 8, compiler: "aarch64-linux-gnu-gcc", link: []string{"-static"}, emulator: "qemu-aarch64",
		zstd: "aarch64-linux-gnu",
	}
	PPC64 = &Machine{
		Name: "ppc64", PointerSize: 8, BigEndian: true,
		compiler: "powerpc64-linux-gnu-gcc", link: []string{"-static"}, emulator: "qemu-ppc64",
	}
	Windows = &Machine{
		Name: "windows", PointerSize: 8, compiler: testenv.MinGW, link: []string{"-Wl,--wrap=main", "-lws2_32"}, emulator: "wine",
	}
)

var machines = []*Machine{Native, TSan, I686, ARM64, PPC64, Windows}

// Each runs test on every machine, as parallel subtests.
func Each(t *testing.T, test func(*testing.T, *Machine)) {
	t.Helper()
	On(t, machines, test)
}

// On is Each for some of the machines. Outside CI, ABUILD_MACHINES may list the only
// ones to use, as "native,ppc64".
func On(t *testing.T, these []*Machine, test func(*testing.T, *Machine)) {
	t.Helper()
	only := strings.FieldsFunc(os.Getenv("ABUILD_MACHINES"), func(r rune) bool { return r == ',' })
	for _, name := range only {
		if !slices.ContainsFunc(machines, func(m *Machine) bool { return m.Name == name }) {
			t.Fatalf("ABUILD_MACHINES names %q; the machines are %v", name, machines)
		}
	}
	for _, m := range these {
		t.Run(m.Name, func(t *testing.T) {
			if len(only) > 0 && !slices.Contains(only, m.Name) && !testenv.UnderCI() {
				t.Skip("not in ABUILD_MACHINES")
			}
			t.Parallel()
			m.need(t)
			test(t, m)
		})
	}
}

func (m *Machine) String() string { return m.Name }

// Endian is the machine's byte order, as a platform gives it.
func (m *Machine) Endian() string {
	if m.BigEndian {
		return "big"
	}
	return "little"
}

func (m *Machine) isHost() bool { return m.compiler == "cc" || m.compiler == "clang" }

func (m *Machine) need(t testing.TB) {
	t.Helper()
	m.once.Do(func() { m.missing = m.probe() })
	if m.missing != nil {
		testenv.Missing(t, "cannot test on %s: %v", m, m.missing)
	}
}

func (m *Machine) probe() error {
	version, err := exec.Command(m.compiler, "--version").Output()
	if err != nil {
		return err
	}
	m.version = string(version)
	if m.emulator != "" {
		_, err = exec.LookPath(m.emulator)
		m.compresses = crossLibraries() != ""
		return err
	}
	flags := m.flags // libFuzzer's link flags would bring a main of their own
	if !m.isHost() {
		flags = slices.Concat(flags, m.link)
	}
	err = tryProgram(m.compiler, nil, flags)
	if err != nil && m == Native && !testenv.UnderCI() {
		m.flags, err = nil, tryProgram(m.compiler, nil, nil)
	}
	if m.isHost() {
		m.compresses = tryProgram(m.compiler, []string{"zstd.h", "lz4.h"}, hostCodecs) == nil
	} else {
		m.compresses = crossLibraries() != ""
	}
	return err
}
