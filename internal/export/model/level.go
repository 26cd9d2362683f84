package model

import (
	"errors"
)

func (e *exporter) level(a *Asset) error { return errors.ErrUnsupported }
