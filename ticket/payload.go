package ticket

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	maxPayloadBytes = 256 << 10
	maxPayloadDepth = 64
	// bytesPerWeight makes a batch hold about half a megabyte at most.
	bytesPerWeight = 4 << 10
)

// checkJSON accepts nothing, or one JSON value. Being JSON, it has none of the scripts' separators.
func checkJSON(field string, value json.RawMessage) error {
	if len(value) > maxPayloadBytes {
		return fault.Oversize(field, maxPayloadBytes)
	}
	if len(value) > 0 && !jsontext.Value(value).IsValid() {
		return fault.Field(field, "is not valid JSON, or names a member twice")
	}
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= maxPayloadDepth {
		return nil
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(value)); decoder.StackDepth() <= maxPayloadDepth; {
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
	}
	return fault.Field(field, "is nested more than %d deep", maxPayloadDepth)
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
