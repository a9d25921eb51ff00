package codec_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

func fields(texts ...string) string { return strings.Join(texts, codec.FieldSeparator) }
func parts(texts ...string) string  { return strings.Join(texts, codec.PartSeparator) }

func TestTheSeparatorsAreThoseOfStoredRecords(t *testing.T) {
	assert.Equal(t, "\x1c\x1d\x1e\x1f",
		codec.StepSeparator+codec.PartSeparator+codec.ListSeparator+codec.FieldSeparator)
}

func TestFieldsReadBackWhatWasFormatted(t *testing.T) {
	moment := time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)
	f := codec.FieldsOf(fields("text",
		codec.Int(int64(math.MinInt64)), codec.Bool(true), codec.Bool(false),
		codec.Duration(time.Hour), codec.Time(moment), codec.Time(time.Time{}), codec.List([]string{"a", "b"})))

	assert.Equal(t, "text", f.Text())
	assert.EqualValues(t, int64(math.MinInt64), f.Int())
	assert.True(t, f.Bool())
	assert.False(t, f.Bool())
	assert.Equal(t, time.Hour, f.Duration())
	assert.Equal(t, moment, f.Time())
	assert.Zero(t, f.Time())
	assert.Equal(t, []string{"a", "b"}, f.List())
}

func TestAbsentFieldsReadAsZero(t *testing.T) {
	var f codec.Fields
	assert.Empty(t, f.Text())
	assert.Zero(t, f.Int())
	assert.False(t, f.Bool())
	assert.Zero(t, f.Duration())
	assert.Zero(t, f.Time())
	assert.Nil(t, f.List())
}

// A wait of "0" means not to queue, so a short wait must not become one.
func TestDurationsRoundUp(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "0", 1: "1", time.Millisecond: "1", time.Millisecond + 1: "2"} {
		assert.Equal(t, want, codec.Duration(d), d)
	}
}

func TestAReplyIsItsKindAndThenParts(t *testing.T) {
	for _, kind := range []codec.Kind{codec.OK, codec.Brief, codec.Replayed, codec.Queued, codec.Again} {
		reply, err := codec.ParseReply(parts(string(kind), "7", fields("a", "1"), fields("b", "2")))
		require.NoError(t, err)
		assert.Equal(t, kind, reply.Kind)
		assert.Equal(t, kind == codec.Replayed, reply.Replayed())
		assert.Equal(t, kind == codec.Queued, reply.Queued())
		assert.EqualValues(t, 7, reply.Int())
		assert.Equal(t, []string{"a", "b"}, codec.Items(reply, func(f codec.Fields) string { return f.Text() }))
	}
}

func TestARefusalBecomesAnErrorWithItsSubject(t *testing.T) {
	for text, want := range map[string]*fault.Error{
		"sold_out":                          {Code: "sold_out", Message: fault.SoldOut.Message},
		parts("busy", "a key is held", ""):  {Code: "busy", Message: "a key is held"},
		parts("invalid", "too long", "ttl"): {Code: "invalid", Message: "too long", Field: "ttl"},
		parts("not_open", "", "drop", fields("2000", "1000")): {
			Code: "not_open", Message: `campaign "drop": not open yet`, Campaign: "drop",
			OpensAt: time.Unix(2, 0).UTC(), Now: time.Unix(1, 0).UTC(),
		},
	} {
		reply, err := codec.ParseReply(text)
		assert.Equal(t, want, err)
		assert.Zero(t, reply)
	}
}

func TestAnUnknownReplyIsNoSuccess(t *testing.T) {
	for _, text := range []string{"", "okay", fields("ok", "1")} {
		_, err := codec.ParseReply(text)
		assert.ErrorIs(t, err, fault.Internal, "%q", text)
	}
}
