package model

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Unlimited is the libraries' limit that means none. In JSON it becomes 0.
const Unlimited = -1

// These options are for the types that have a [time.Duration], which has no JSON form of its own.
var (
	writeDurations = json.WithMarshalers(json.MarshalToFunc(writeDuration))
	readDurations  = json.WithUnmarshalers(json.UnmarshalFromFunc(readDuration))
)

func writeDuration(encoder *jsontext.Encoder, d *time.Duration) error {
	return encoder.WriteToken(jsontext.String(d.String()))
}

func readDuration(decoder *jsontext.Decoder, d *time.Duration) error {
	var text string
	err := json.UnmarshalDecode(decoder, &text)
	if err == nil && text != "" {
		*d, err = time.ParseDuration(text)
	}
	return err
}

// marshal leaves the strings of [Metadata] as they were sent.
func marshal(value json.MarshalerTo) ([]byte, error) {
	return json.Marshal(value, jsontext.PreserveRawStrings(true))
}
