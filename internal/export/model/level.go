package model

import "github.com/abuild/abuild/internal/cooked"

// level adds what is always loaded, and then every cell.
func (e *exporter) level(a *Asset) error {
	level, err := cooked.ReadLevel(a.Data)
	if err != nil {
		return err
	}
	pieces := []cooked.Ref{level.Entities}
	for _, cell := range level.Cells {
		pieces = append(pieces, cell.Entities)
	}
	for _, ref := range pieces {
		piece, err := e.fetch(a, ref, "prefab")
		if err != nil {
			return err
		} else if piece == nil {
			continue
		}
		roots, err := e.place(piece)
		if err != nil {
			return err
		}
		e.attach(roots, nil)
	}
	return nil
}
