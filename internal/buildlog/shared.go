package buildlog

import (
	"encoding/json"
	"slices"

	"github.com/abuild/abuild/internal/wire"
)

// Shared is the assets that the same several paks of one platform all carry. Renamed
// assets are never among them: their paks stand in for one another.
type Shared struct {
	Platform string   `json:"platform"`
	Paks     []string `json:"paks"`
	// Base is the one of the paks that is best named in the base of the others.
	Base string `json:"base"`
	// Size is the stored bytes that this would save.
	Size  int64 `json:"size"`
	Count int   `json:"count"`
	// Names stays as wire has its texts, since a build with nothing to do shows only the first.
	Names []byte `json:"-"`
}

// Assets returns up to limit of the assets' names, the largest first.
func (s Shared) Assets(limit int) []string {
	names := make([]string, min(limit, s.Count))
	r := wire.NewReader(s.Names)
	for i := range names {
		names[i] = r.Text()
	}
	return names
}

// MarshalJSON adds all the names, as "assets".
func (s Shared) MarshalJSON() ([]byte, error) {
	type fields Shared
	return json.Marshal(struct {
		fields
		Assets []string `json:"assets"`
	}{fields(s), s.Assets(s.Count)})
}

// Put appends the group.
func (s *Shared) Put(w *wire.Writer) {
	w.Text(s.Platform)
	w.Texts(s.Paks)
	w.Text(s.Base)
	w.Int64(s.Size)
	w.Int(s.Count)
	w.Bytes(s.Names)
}

// Get reads what Put wrote.
func (s *Shared) Get(r *wire.Reader) {
	*s = Shared{r.Text(), r.Texts(), r.Text(), r.Int64(), r.Int(), slices.Clone(r.Bytes())}
}
