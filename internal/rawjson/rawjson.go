// Package rawjson holds JSON as a string, so that a struct which has some stays comparable.
package rawjson

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical gives equal text for valid JSON that differs only in spacing, escapes and member order.
// Numbers keep their digits, as long ones that differ can round to one value.
func Canonical(value []byte) string {
	if len(value) == 0 {
		return ""
	}
	text := jsontext.Value(bytes.Clone(value))
	_ = text.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false)) // callers check the JSON
	return string(text)
}

// Text is one JSON value, or empty for none. It is marshalled as that value, not as a string.
type Text string

// MarshalJSON implements [encoding/json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return []byte(t), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Text) UnmarshalJSON(value []byte) error {
	*t = Text(value)
	if *t == "null" {
		*t = ""
	}
	return nil
}
