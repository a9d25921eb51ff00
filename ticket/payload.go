package ticket

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/check"
)

const (
	maxPayloadBytes = check.MaxPayloadBytes
	// bytesPerWeight makes a batch hold about half a megabyte at most.
	bytesPerWeight = 4 << 10
)

func checkJSON(field string, value json.RawMessage) error {
	return check.JSON(field, value, maxPayloadBytes)
}

// canonical gives equal text for valid JSON that differs only in spacing, escapes and member order.
func canonical(value json.RawMessage) string {
	if len(value) == 0 {
		return ""
	}
	text := jsontext.Value(bytes.Clone(value))
	_ = text.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false))
	return string(text)
}
