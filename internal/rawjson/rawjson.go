// Package rawjson compares JSON texts by their meaning.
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
