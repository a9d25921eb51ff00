// Package rawjson holds JSON as a string, so that a struct which has some stays comparable.
package rawjson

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
