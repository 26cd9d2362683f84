package buildlog

import (
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

// Attempt is an action that ran, well or not.
type Attempt struct {
	Step
	Failed bool          `json:"failed"`
	ID     digest.Digest `json:"-"` // of its node
	Source string        `json:"-"` // the file that its rule cooks
	Kept   *Kept         `json:"-"` // for a later build to reuse, and never saved
}

// Put appends all but what is kept.
func (a *Attempt) Put(w *wire.Writer) {
	w.Texts([]string{a.Label, a.Kind, a.Reason, a.Subject})
	w.Bool(a.Failed)
	w.Digest(a.ID)
	w.Text(a.Source)
}

// Get reads what Put wrote.
func (a *Attempt) Get(r *wire.Reader) {
	r.Count()
	*a = Attempt{Step{r.Text(), r.Text(), r.Text(), r.Text()}, r.Bool(), r.Digest(), r.Text(), nil}
}

// Kept is how an attempt ended.
type Kept struct {
	Fingerprint []byte
	Result      *work.Result
	Err         error
}
