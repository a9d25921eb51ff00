package check

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// MaxJSONDepth bounds the nesting of the JSON that users store.
const MaxJSONDepth = 64

// JSON accepts nothing, or one JSON value. Being JSON, it has none of the scripts' separators.
func JSON(field string, value []byte, limitBytes int) error {
	if len(value) > limitBytes {
		return fault.Oversize(field, int64(limitBytes))
	}
	if len(value) > 0 && !jsontext.Value(value).IsValid() {
		return fault.Field(field, "is not valid JSON, or names a member twice")
	}
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= MaxJSONDepth {
		return nil
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(value)); decoder.StackDepth() <= MaxJSONDepth; {
		if _, err := decoder.ReadToken(); err != nil {
			return nil
		}
	}
	return TooDeep(field)
}

// TooDeep is the error for JSON that is nested past [MaxJSONDepth].
func TooDeep(field string) error {
	return fault.Field(field, "is nested more than %d deep", MaxJSONDepth)
}
