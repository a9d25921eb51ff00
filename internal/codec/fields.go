package codec

import (
	"strconv"
	"strings"
	"time"
)

// Fields reads a record from left to right. Absent fields read as zero values.
type Fields struct{ rest string }

// FieldsOf returns a reader of a record's text.
func FieldsOf(text string) Fields { return Fields{text} }

// Rest returns the text that has not been consumed.
func (f *Fields) Rest() string { return f.rest }

// Text consumes a field.
func (f *Fields) Text() (text string) {
	text, f.rest, _ = strings.Cut(f.rest, FieldSeparator)
	return text
}

// Int consumes a whole number.
func (f *Fields) Int() int64 { return ParseInt(f.Text()) }

// Bool consumes 0 or 1.
func (f *Fields) Bool() bool { return f.Text() == "1" }

// Duration consumes a count of milliseconds.
func (f *Fields) Duration() time.Duration { return time.Duration(f.Int()) * time.Millisecond }

// Time consumes Unix milliseconds, where 0 is the zero time.
func (f *Fields) Time() time.Time {
	ms := f.Int()
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

// List consumes a list.
func (f *Fields) List() []string {
	text := f.Text()
	if text == "" {
		return nil
	}
	return strings.Split(text, ListSeparator)
}

// ParseInt reads a number that a script wrote; anything else is 0.
func ParseInt(text string) int64 {
	if text == "" {
		return 0
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
