package reapi

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/cachetest"
	"github.com/abuild/abuild/internal/testenv/proxy"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

func TestBazelsServer(t *testing.T) {
	s := reapitest.Reference(t)
	// It keeps the first result, as the spec allows.
	cachetest.Run(t, func(t *testing.T) remote.Cache { return open(t, s.URL, "an/instance") }, "TheLastResultWins")

	t.Run("BatchesLeaveRoom", func(t *testing.T) {
		var all [][]byte
		for i := range 32 {
			all = append(all, cachetest.Bytes(fmt.Sprint(i), 128<<10))
		}
		c := open(t, s.URL, "")
		must(t, upload(t.Context(), c, all...))
		wantData(t, c, all[31])
		if c.noBatchWrite.Load() {
			t.Error("a batch was too large")
		}
	})
	t.Run("LostInputsAreSentAgain", func(t *testing.T) {
		c, input := open(t, s.URL, ""), []byte("an input")
		copies(t, c, input)
		hash := remote.DigestOf(input).Hex()
		must(t, os.Remove(filepath.Join(s.Dir, "cas", "cas", hash[:2], hash)))
		copies(t, c, input)
	})
	t.Run("CutTransfersStartAgain", func(t *testing.T) {
		data := append(cachetest.Bytes("cut", large), bytes.Repeat([]byte("cut here"), 10_000)...)
		for _, f := range []proxy.Fault{{Up: proxy.Cut}, {Down: proxy.Cut}} {
			p := through(t, s.Addr, proxy.Fault{})
			f.Mark, f.Struck = "cut here", func() { p.Set(proxy.Fault{}) }
			p.Set(f)
			g := patient(open(t, "grpc://"+p.Addr(), ""))
			must(t, upload(t.Context(), g, data))
			wantData(t, g, data)
			if p.Traffic().Harmed == 0 {
				t.Error("nothing was cut")
			}
		}
	})
	// nginx ends a connection after so many requests.
	t.Run("BehindNginx", func(t *testing.T) {
		front := testenv.StartNginx(t, testenv.NginxOptions{GRPC: s.Addr, Server: "keepalive_requests 5;"})
		c := patient(open(t, front.URL, ""))
		for i := range 3 {
			copies(t, c, cachetest.Bytes(fmt.Sprint("nginx", i), 300<<10))
		}
	})
	t.Run("Killed", func(t *testing.T) {
		c := open(t, s.URL, "")
		must(t, upload(t.Context(), c))
		s.Stop()
		wantKind(t, download(t.Context(), c, []byte("x")), remote.Unavailable, "")
	})
}
