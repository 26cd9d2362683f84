package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func fileOf(name, text string) File { return File{Name: name, SHA256: sha256.Sum256([]byte(text))} }

func sample(t testing.TB) (*Manifest, string) {
	m := &Manifest{
		Ledger: Ledger{
			Sources: []File{fileOf("ASSETS", "a"), fileOf("tool:cat", "b"), fileOf("é \"<&>\n.png", "c")},
			Tools:   []ToolFile{{File: fileOf("cat", "d")}},
			Outputs: []Output{{fileOf("abuild-out/linux/a.pak", "e"), "//:a", "linux"}},
		},
		Request: Request{Labels: []string{":a"}, Platforms: []string{"linux"}, Config: "release", Folder: "art"},
		Builder: Builder{"1.0.0", "go1", "00", [32]byte{1}},
	}
	text, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return m, string(text)
}

func TestDecodeTakesWhatToolsAndEditorsSave(t *testing.T) {
	want, text := sample(t)
	for name, saved := range map[string]string{
		"as written": text,
		"on Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"extended":   strings.Replace(text, `"predicateType"`, `"x": [1], "predicateType"`, 1),
		"enveloped":  `{"payloadType": "application/vnd.in-toto+json", "payload": "` + base64.StdEncoding.EncodeToString([]byte(text)) + `", "signatures": []}`,
	} {
		if got, err := Decode([]byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	_, text := sample(t)
	for _, c := range [][3]string{
		{"Statement/v1", "Statement/v0.1", "its _type is"},
		{"provenance/v1", "provenance/v0.2", "its predicateType is"},
		{"buildtypes/v1", "buildtypes/v2", "its buildType is"},
		{`"subject"`, `"other"`, "no subject"},
		{`"sha256": "`, `"sha256": "0`, "not 64 hex digits"},
		{`"sha256"`, `"md5"`, "not 64 hex digits"},
		{`"config"`, `"cache_dir"`, "unknown field"},
		{`"externalParameters"`, `"other"`, "lack labels"},
		{`"art"`, `"../art"`, "not one of a workspace"},
		{`"art"`, `"/etc"`, "not one of a workspace"},
		{`"art"`, `"..\\art"`, "not one of a workspace"},
		{`"subject": [`, `"subject": [1, `, "subject cannot be a JSON number"},
		{`"subject": [`, `"subject": [` + strings.Repeat("{},", 10000), "far more values"},
		{`"subject": [`, `"subject" [`, "not JSON"},
		{`"subject"`, `"payload": "!", "subject"`, "not Base64"},
	} {
		if _, err := Decode([]byte(strings.Replace(text, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %.40s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzDecode(f *testing.F) {
	_, text := sample(f)
	f.Add([]byte(text))
	f.Add([]byte(`{"payload": "` + base64.URLEncoding.EncodeToString([]byte(text)) + `"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Decode(text)
		if err != nil {
			return
		}
		if m.Request.Folder != "" && !fs.ValidPath(m.Request.Folder) {
			t.Fatalf("the folder is %q", m.Request.Folder)
		}
		if text, err = m.Encode(); err != nil {
			t.Fatal(err)
		}
		if again, err := Decode(text); err != nil || len(Changes(&m.Ledger, &again.Ledger)) > 0 {
			t.Fatalf("it does not read back: %v\n%s", err, text)
		}
	})
}

func TestChangesWhereToolsShareAName(t *testing.T) {
	tools := func(texts ...string) *Ledger {
		l := &Ledger{}
		for _, text := range texts {
			l.Tools = append(l.Tools, ToolFile{File: fileOf("python3", text)})
		}
		return l
	}
	for want, found := range map[string]*Ledger{"": tools("b", "a", "a"), "changed": tools("a", "c"), "removed": tools("b"), "added": tools("a", "b", "c")} {
		got := ""
		for _, c := range Changes(tools("a", "b"), found) {
			got += c.How
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCompareSeesModesAndExtraFiles(t *testing.T) {
	made := func(files ...Made) *Ledger { return &Ledger{Actions: []Action{{Made: files}}} }
	a := Made{Name: "a"}
	for want, second := range map[string]*Ledger{"a": made(Made{Name: "a", Executable: true}), "b": made(Made{Name: "c"}, a, Made{Name: "b"})} {
		if got := Compare(made(a), second); len(got) != 1 || got[0].Output != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestLocate(t *testing.T) {
	first, second := filepath.Join(t.TempDir(), "1"), filepath.Join(t.TempDir(), "2")
	for _, at := range []int{0, 5, 1<<16 - 1, 1 << 16, 1<<17 + 3} {
		for _, tail := range []string{"", "y"} {
			same := bytes.Repeat([]byte{7}, at)
			if os.WriteFile(first, slices.Concat(same, []byte("x")), 0o666) != nil || os.WriteFile(second, slices.Concat(same, []byte(tail)), 0o666) != nil {
				t.Fatal("cannot write")
			}
			e, err := Locate(first, second)
			if err != nil || e.Offset != int64(at) || string(e.First[e.Offset-e.From:]) != "x" || string(e.Second[e.Offset-e.From:]) != tail {
				t.Errorf("at %d with %q: got %+v, %v", at, tail, e, err)
			}
		}
	}
}
