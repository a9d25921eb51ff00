package model

import (
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Unlimited is the libraries' limit that means none. In JSON it becomes 0.
const Unlimited = -1

// textDuration is a duration that travels as a string such as "30s".
type textDuration time.Duration

func (d textDuration) AppendText(text []byte) ([]byte, error) {
	return append(text, time.Duration(d).String()...), nil
}

func (d *textDuration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = textDuration(parsed)
	return err
}

// jsonForm returns a function that views a struct as one with the same fields and tags, but with no methods, and with
// a [textDuration] for each [time.Duration]. So a struct's fields are listed once, and keep their order in JSON.
// An encoder's option for durations would do the same, but makes encoding a third slower.
func jsonForm[T any]() func(*T) any {
	form := sync.OnceValue(func() reflect.Type {
		var fields []reflect.StructField
		for field := range reflect.TypeFor[T]().Fields() {
			if field.Type == reflect.TypeFor[time.Duration]() {
				field.Type = reflect.TypeFor[textDuration]()
			}
			fields = append(fields, field)
		}
		return reflect.StructOf(fields)
	})
	// Both kinds of duration are an int64, so the two structs have the same layout in memory.
	return func(value *T) any { return reflect.NewAt(form(), unsafe.Pointer(value)).Interface() }
}

// marshal leaves the strings of [Metadata] as they were sent.
func marshal(value json.MarshalerTo) ([]byte, error) {
	return json.Marshal(value, jsontext.PreserveRawStrings(true))
}
