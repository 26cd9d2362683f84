package runtime_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os/exec"
	"regexp"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/ctest"
	"github.com/abuild/abuild/pak"
)

// serveDifference gives each game that connects what it lacks of items.
func serveDifference(l net.Listener, items ...item) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			go keepAlive(conn)
			c := &watchLink{Conn: conn}
			if c.readHello() != nil || c.welcomeGame() != nil {
				return
			}
			var parts []any
			for _, it := range items {
				if had := c.have[pak.IDOf(it.Name)]; had != it.record(had.Mount) {
					parts = append(parts, it)
				}
			}
			_, _ = c.Write(wireBytes(append(parts, removal("gone"), buildErrors("a build error"), caughtUp())...))
			_, _ = io.Copy(io.Discard, c)
		}()
	}
}

// rings refer to each other in cycles that differ from one generation to the next.
func rings(generation int) (items []item) {
	for i := range 8 {
		content := bytes.Repeat([]byte{byte(generation)}, 1000+generation)
		items = append(items, textItem(fmt.Sprint("ring ", i), string(content), fmt.Sprint("ring ", (i+generation%3*2)%8)))
	}
	return items
}

func TestHotReloadUnderStress(t *testing.T) {
	t.Parallel()
	ctest.Each(t, func(t *testing.T, m *ctest.Machine) {
		program := m.Build(t, "testdata/reload_stress.c")
		t.Run("starved", func(t *testing.T) {
			l := listenOnLoopback(t)
			go serveDifference(l, textItem("owner", "owner 2", "leaf", "new"), textItem("leaf", "leaf 2"),
				textItem("new", "new"), textItem("unloaded", "unloaded 2"), noteItem(t, m, olderNote, 1))
			program.Run(t, "starve", pakFor(t, m, "game.pak", pak.Options{}, pak.None, reloadItems()...), l.Addr().String())
		})
		t.Run("racing", func(t *testing.T) {
			l := listenOnLoopback(t)
			p := program.Start(t, "race", pakFor(t, m, "game.pak", pak.Options{}, pak.None, rings(0)...), l.Addr().String())
			c := acceptGame(t, l)
			for generation := 1; generation <= 150; generation++ {
				for _, it := range rings(generation) {
					c.send(t, it)
				}
				c.send(t, commit())
				p.Expect(fmt.Sprintf("^generation %d$", generation))
			}
			c.send(t, textItem("last", ""), commit())
			p.Wait()
		})
	})
}

func TestHotReloadCompilesOut(t *testing.T) {
	t.Parallel()
	nm := testenv.Program(t, "nm")
	networking := regexp.MustCompile(`(?m)\b_?(socket|connect|send|recv|getaddrinfo|setsockopt|abi_socket_\w+|abi_receive)(@.*)?$`)
	for _, bare := range []bool{true, false} {
		program := ctest.Native.BuildWith(t, ctest.Options{Bare: bare}, "testdata/reload_absent.c")
		symbols, err := exec.Command(nm, program.Command(t).Path).Output()
		check(t, err)
		if found := networking.FindAll(symbols, -1); bare != (len(found) == 0) {
			t.Errorf("with Bare set to %v, the program has %q", bare, found)
		}
		if bare {
			program.Run(t)
		}
	}
}

func TestLibFuzzerHotReload(t *testing.T) {
	t.Parallel()
	var assets, generations []any
	for _, it := range world(t, ctest.Native.Endian()) {
		assets = append(assets, it)
	}
	for _, items := range [][]item{reloadItems(), {textItem("leaf", "leaf 2", "top"), textItem("top", "top 2", "gone")}} {
		for _, it := range items {
			generations = append(generations, it)
		}
		generations = append(generations, commit())
	}
	ctest.Fuzz(t, ctest.Target{Args: []string{"fuzz/reload.c"}, Runs: 5000, Seeds: [][]byte{
		wireBytes(welcome(), wireBytes(assets...), caughtUp(), wireBytes(assets...), commit()),
		wireBytes(welcome(), wireBytes(generations...), removal("gone"), commit(), buildErrors("one", "tw\u00f6\n"), buildErrors()),
		wireBytes(welcome(), raw("a").announce(9), message(19, []byte("a")), message(22), message(24), raw("b", "a"), commit()),
		message(17, uint32(2), "the token is wrong"),
	}})
}
