package cook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// DecodeOptions reads a JSON object into the struct that into points at, and
// refuses any option that the struct lacks.
func DecodeOptions(options []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(options))
	d.DisallowUnknownFields()
	err := d.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("option %q must be of type %s, not %s", wrong.Field, wrong.Type, wrong.Value)
	}
	if err != nil {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown option", 1))
	}
	return nil
}

// NoOptions is the Prepare of a cooker that has none.
func NoOptions(options []byte, _ Platform) ([]byte, error) {
	return []byte("{}"), DecodeOptions(options, &struct{}{})
}

// OptionsAsGiven is the Prepare of a cooker whose options are a T, with no default, no
// check and nothing of the platform.
func OptionsAsGiven[T any](options []byte, _ Platform) ([]byte, error) {
	var o T
	if err := DecodeOptions(options, &o); err != nil {
		return nil, err
	}
	return json.Marshal(o)
}
