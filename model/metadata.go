package model

// Metadata is the text of a JSON object of up to 4 KiB, which firstcome keeps and never reads. It is empty for none.
// In JSON it appears as that object.
type Metadata string

// MarshalJSON implements [encoding/json.Marshaler].
func (m Metadata) MarshalJSON() ([]byte, error) {
	if m == "" {
		return []byte("null"), nil
	}
	return []byte(m), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *Metadata) UnmarshalJSON(value []byte) error {
	*m = Metadata(value)
	if *m == "null" {
		*m = ""
	}
	return nil
}
