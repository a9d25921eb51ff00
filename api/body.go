package api

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/oapi-codegen/nullable"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// maxBodyBytes bounds a JSON body. It leaves room for a ticket's largest payload.
const maxBodyBytes = 512 << 10

// maxShopperBodyBytes is lower, as there can be a shopper on every connection.
const maxShopperBodyBytes = 16 << 10

// bodyBuffers has only small ones, as a slow sender keeps its buffer and no budget counts that.
var bodyBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

var strict = json.RejectUnknownMembers(true)

var valueReaders = json.JoinUnmarshalers(
	json.UnmarshalFunc(unmarshalTime),
	json.UnmarshalFunc(unmarshalNullableTime),
	json.UnmarshalFunc(unmarshalWhole[int]),
	json.UnmarshalFunc(unmarshalWhole[int64]),
)

var bodyOptions = json.JoinOptions(strict, json.WithUnmarshalers(json.JoinUnmarshalers(
	valueReaders,
	json.UnmarshalFunc(unmarshalWave),
	json.UnmarshalFunc(unmarshalNullableBackoff),
)))

// shortNumber bounds the work of reading one exactly.
var shortNumber = regexp.MustCompile(`^[-.\d]{1,64}([eE][-+]?\d\d?)?$`)

// unmarshalWhole also takes 1200.0 and 1.2e3, as many languages write a number that they have computed.
func unmarshalWhole[T int | int64](value []byte, whole *T) error {
	err := json.Unmarshal(value, whole)
	if err == nil || !shortNumber.Match(value) {
		return err
	}
	exact, _ := new(big.Rat).SetString(string(value)) // the decoder has checked that it is a number
	if !exact.IsInt() {
		return err
	}
	return json.Unmarshal([]byte(exact.RatString()), whole)
}

func unmarshalTime(value []byte, t *time.Time) (err error) {
	var text *string
	if err := json.Unmarshal(value, &text); err != nil {
		text = new(string(value)) // so that it is refused in the same words
	}
	if text != nil {
		*t, err = typed.Time(*text)
	}
	return err
}

func unmarshalNullableTime(value []byte, given *nullable.Nullable[time.Time]) error {
	var t time.Time
	err := unmarshalTime(value, &t)
	given.Set(t) // null gives the zero time, which clears a setting
	return err
}

// unmarshalNullableBackoff refuses unknown members, which the type's own method would drop.
func unmarshalNullableBackoff(value []byte, given *nullable.Nullable[wire.Backoff]) error {
	var backoff wire.Backoff
	if json.Unmarshal(value, &backoff, strict) != nil {
		return typed.Error(`must be null, or an object such as {"initial": "1s", "max": "5m"}`)
	}
	given.Set(backoff)
	return nil
}

func maxBodyBytesOf(caller role) int64 {
	if caller <= shopper {
		return maxShopperBodyBytes
	}
	return maxBodyBytes
}

// readBody returns an error only if there is no room for the body. Any other is noted.
func (x *exchange) readBody(limit int64) error {
	length := x.gin.Request.ContentLength
	if length == 0 {
		return nil
	}
	body := x.limitedBody(limit)
	source := body
	if length < 0 || length > smallBytes {
		source = &countedBody{body: body, pass: &x.pass}
	}
	x.content = bodyBuffers.Get().(*bytes.Buffer)
	_, err := x.content.ReadFrom(source)
	if err == nil {
		return nil
	}
	x.dropBody()
	x.pass.returnBody()
	if errors.Is(err, fault.Overloaded) {
		// Closing on a client that is still sending would reset the connection, and could lose the refusal.
		_, _ = io.Copy(io.Discard, body)
		return err
	}
	x.note(readError(err))
	return nil
}

func (r *request) dropBody() {
	if r.content != nil && r.content.Cap() <= 2*smallBytes {
		r.content.Reset()
		bodyBuffers.Put(r.content)
	}
	r.content = nil
}

// body parses the request's JSON whatever its Content-Type, as curl sends a
// form's by default. An empty body is an empty object. It can be called once,
// as it drops the text. The budget goes on counting it, for the value's sake.
func body[T any](x *exchange) (value T) {
	if x.content == nil || x.err != nil {
		return value
	}
	if text := bytes.TrimPrefix(x.content.Bytes(), []byte("\ufeff")); len(bytes.TrimSpace(text)) > 0 {
		x.note(jsonError(json.Unmarshal(text, &value, bodyOptions)))
	}
	x.dropBody()
	return value
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

func (r *request) limitedBody(limit int64) io.Reader {
	switch length := r.gin.Request.ContentLength; {
	case length > limit:
		return failedReader{&http.MaxBytesError{Limit: limit}}
	case length >= 0:
		return r.gin.Request.Body
	}
	return http.MaxBytesReader(r.gin.Writer, r.gin.Request.Body, limit)
}

func readError(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.Oversize("body", tooLarge.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fault.New(fault.Unavailable, "the body did not arrive in time; nothing was done")
	}
	return fault.New(fault.Unavailable, "the body was cut short; nothing was done")
}

func jsonError(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fault.Field(topField(syntax.JSONPointer), "is given twice, or has a member that is")
		}
		if strings.Count(string(syntax.JSONPointer), "/") > check.MaxJSONDepth {
			return check.TooDeep(topField(syntax.JSONPointer))
		}
		return fault.Field("body", "is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fault.Field("body", "is not valid JSON")
	}
	if errors.Is(err, json.ErrUnknownName) {
		if strings.Count(string(semantic.JSONPointer), "/") > 1 {
			return fault.Field(topField(semantic.JSONPointer), "has a member that is not a known field")
		}
		return fault.Field(topField(semantic.JSONPointer), "is not a known field")
	}
	if advice, ok := errors.AsType[typed.Error](err); ok {
		return fault.Field(topField(semantic.JSONPointer), "%v", advice)
	}
	return fault.Field(topField(semantic.JSONPointer), "has a value that is not %s", describe(semantic.GoType))
}

func topField(pointer jsontext.Pointer) string {
	for token := range pointer.Tokens() {
		return shortName(token)
	}
	return "body"
}

// shortName bounds a name that the caller made up, so that an error can repeat it.
func shortName(name string) string { return strings.ToValidUTF8(name[:min(len(name), 64)], "") }

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of the right type"
	case t == reflect.TypeFor[nullable.Nullable[string]]():
		return "a string"
	case t == reflect.TypeFor[wire.Duration](), t == reflect.TypeFor[nullable.Nullable[wire.Duration]]():
		return `a duration such as "30s"`
	}
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return "a whole number in range"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	default:
		return "a JSON object"
	}
}
