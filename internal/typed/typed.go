// Package typed reads numbers, durations and times as people type them, for flags, requests and files alike.
// Each error says what to type instead, and reads well after the name of a field.
package typed

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

// IsPadding is true of spaces, and of the invisible characters that come with pasted text.
func IsPadding(r rune) bool {
	const endOfFile = 0x1a // from DOS
	if r <= unicode.MaxASCII {
		return r <= ' ' && (unicode.IsSpace(r) || r == endOfFile)
	}
	// The tags that end a flag's emoji are invisible too, but are part of it.
	return unicode.IsSpace(r) || r <= 0xffff && unicode.Is(unicode.Cf, r)
}

// Trim removes padding from both ends.
func Trim(text string) string { return strings.TrimFunc(text, IsPadding) }

// plain undoes what an East Asian keyboard or a paste adds.
func plain(text string) string { return Trim(width.Fold.String(text)) }

// Error says what to type instead.
type Error string

func (e Error) Error() string { return string(e) }

var leadingZeros = regexp.MustCompile(`^([-+]?)(?:0_?)+(\d)`)

// zeroFraction is how programs write a whole number that they hold as a float. 1.000 could be a thousand.
var zeroFraction = regexp.MustCompile(`(\d)\.00?$`)

// Int reads a whole number. Leading zeros do not make it octal.
func Int(text string) (int64, error) {
	text = plain(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	text = zeroFraction.ReplaceAllString(text, "$1")
	// Go's own forms, such as 1_000 and 0x10, cannot be misread.
	n, err := strconv.ParseInt(leadingZeros.ReplaceAllString(text, "$1$2"), 0, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, Error("is too large")
	}
	if err != nil {
		return 0, Error("must be a whole number in plain digits, such as 1000")
	}
	return n, nil
}

var (
	days        = regexp.MustCompile(`^([-+]?)([\d.]{1,20})d([\d.].*)?$`)
	errDuration = Error(`must be a duration with its unit, such as "30s", "5m", "12h" or "30d"`)
)

// Duration reads what [time.ParseDuration] does, and days of 24 hours.
func Duration(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	text = plain(text)
	// Capitals stay refused, as 1M could mean a month.
	if parts := days.FindStringSubmatch(text); parts != nil {
		const hoursInADay = 24
		text = parts[1] + strings.Repeat(parts[2]+"h", hoursInADay) + parts[3]
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errDuration
	}
	return d, nil
}

// Clock reads a time of day, and returns how long after midnight that is.
func Clock(text string) (time.Duration, error) {
	for _, layout := range []string{"15:04", "15:04:05"} {
		if t, err := time.Parse(layout, plain(text)); err == nil {
			return t.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)), nil
		}
	}
	return 0, Error(`must be a time of day from "00:00" to "23:59", on a 24-hour clock`)
}

const exampleTime = `"2030-03-01T10:00:00+09:00"`

var (
	// The groups are the year, month, day, hour, minute, seconds and zone.
	timePattern = regexp.MustCompile(
		`(?i)^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T| +)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?)? *(.*)$`)
	// A name after the offset, as Go and date print, adds nothing to it.
	offsetPattern = regexp.MustCompile(`(?i)^(?:UTC|GMT)?([-+])([01]?\d)(?::?(\d\d))?(?: [A-Z]{3,5})?$`)
	zoneName      = regexp.MustCompile(`^[A-Za-z/_]{3,}$`)

	errTime   = Error("must be a time with the year first, a 24-hour clock and an offset, such as " + exampleTime)
	errOffset = Error("needs an offset from UTC, such as " + exampleTime + ", or Z at its end for UTC")
)

// Time reads a moment. It never assumes a zone, or an order of day and month.
func Time(text string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	parts := timePattern.FindStringSubmatch(plain(text))
	if parts == nil {
		return time.Time{}, errTime
	}
	year, month, day := parts[1], parts[2], parts[3]
	hour, minute, seconds, zone := parts[4], parts[5], parts[6], parts[7]
	offset, known := offsetOf(zone)
	if zone == "" || zoneName.MatchString(zone) && !known {
		return time.Time{}, errOffset
	}
	if !known || hour == "" {
		return time.Time{}, errTime
	}
	if seconds == "" {
		seconds = ":00"
	}
	date := year + "-" + twoDigits(month) + "-" + twoDigits(day)
	t, err := time.Parse(time.RFC3339, date+"T"+twoDigits(hour)+":"+minute+seconds+offset)
	if err != nil {
		return time.Time{}, Error("is not a time that exists")
	}
	return t, nil
}

func offsetOf(zone string) (offset string, known bool) {
	switch strings.ToUpper(zone) {
	case "Z", "UTC", "GMT":
		return "Z", true
	}
	parts := offsetPattern.FindStringSubmatch(zone)
	if parts == nil {
		return "", false
	}
	return parts[1] + twoDigits(parts[2]) + ":" + twoDigits(parts[3]), true
}

func twoDigits(digits string) string { return "00"[len(digits):] + digits }
