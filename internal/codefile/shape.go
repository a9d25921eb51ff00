package codefile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// traits is a set of the things that a text can have.
type traits uint32

const (
	digit traits = 1 << iota
	upper
	lower
	foreign // a letter of another script than Latin
	joiner  // a sign that codes often have
	sign    // any other
	crosses // as in XXXX4821
	zeros   // and nothing else after a number's 15th digit
	label   // is all that it is: one of commonLabels

	letter = upper | lower | foreign
)

// commonLabels give away a heading or a total that has the very shape of the codes.
var commonLabels = regexp.MustCompile(`^(?i:(sub)?total|(bar|gift|promo)?codes?|(coupon|discount|serial|voucher)s?)$`)

func (t traits) has(wanted traits) bool { return t&wanted != 0 }

// traitsOf also returns a bit for each of the first 64 bytes that is a digit.
func traitsOf(text string) (found traits, digitPlaces uint64) {
	for place, r := range text {
		switch {
		case r >= 'A' && r <= 'Z':
			found |= upper
		case unicode.IsDigit(r):
			found |= digit
			digitPlaces |= 1 << place
		case r == '-', r == '_':
			found |= joiner
		case !unicode.IsLetter(r):
			found |= sign
		case r > unicode.MaxASCII && !unicode.Is(unicode.Latin, r):
			found |= foreign
		case unicode.IsUpper(r):
			found |= upper
		default:
			found |= lower
		}
	}
	if strings.Contains(text, "XXXX") || strings.Contains(text, "xxxx") || strings.Contains(text, "XXX-XXX") {
		found |= crosses
	}
	if found == digit && len(text) > 15 && strings.Trim(text[15:], "0") == "" {
		found |= zeros
	}
	if !found.has(digit) && commonLabels.MatchString(text) {
		found |= label
	}
	return found, digitPlaces
}

// shape is what the rules know of a row when they compare it with the others.
type shape struct {
	traits
	length int32
}

// ruler measures rows in file order. Neighbours that differ only in their numbers, as A9 and A10, get one length.
type ruler struct {
	last   string
	length int32
}

func (r *ruler) shapeOf(code string, own traits) shape {
	isNumbered := own.has(letter) && len(code) != int(r.length) && differOnlyInNumbers(code, r.last)
	r.last = code
	if own.has(foreign | sign) {
		code = norm.NFC.String(code)
	}
	if !isNumbered {
		r.length = int32(utf8.RuneCountInString(code))
	}
	return shape{own, r.length}
}

func differOnlyInNumbers(a, b string) bool {
	for {
		a, b = strings.TrimLeftFunc(a, unicode.IsDigit), strings.TrimLeftFunc(b, unicode.IsDigit)
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}
