package coupon

import (
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
)

const (
	// alphabet leaves out 0, 1, B, I, L, O, S, U and Z, which are easily misread.
	alphabet = "23456789ACDEFGHJKMNPQRTVWXY"
	// codeLength gives 66 random bits.
	codeLength = 14
)

// newCodes returns a list argument of n random codes.
func newCodes(n int) string {
	var text strings.Builder
	text.Grow(n * (codeLength + 1))
	for i := range n {
		if i > 0 {
			text.WriteString(codec.ListSeparator)
		}
		var random [16]byte
		_, _ = rand.Read(random[:]) // never fails
		// Seven letters use 33 of a word's 64 bits, so the remainders are as good as uniform.
		for word := range 2 {
			bits := binary.LittleEndian.Uint64(random[8*word:])
			for range codeLength / 2 {
				text.WriteByte(alphabet[bits%uint64(len(alphabet))])
				bits /= uint64(len(alphabet))
			}
		}
	}
	return text.String()
}

// codeKey returns the form in which a code is matched.
func codeKey(code string) (string, error) {
	code = strings.TrimSpace(code)
	if err := check.Text("code", code, check.MaxCodeBytes); err != nil {
		return "", err
	}
	if strings.IndexFunc(code, func(r rune) bool { return r > 0x7f }) >= 0 {
		code = norm.NFC.String(cases.Fold().String(code))
	}
	return strings.ToUpper(code), nil
}

// typedKeys returns the keys that a typed code may stand for. The exact one is first, and wins if it is in use.
func typedKeys(code string) ([]string, error) {
	exact, err := codeKey(code)
	if err != nil {
		return nil, err
	}
	keys := []string{exact}
	tidy, err := codeKey(strings.Map(plainRune, norm.NFKC.String(code)))
	if err != nil {
		return keys, nil
	}
	// A generated code is often shown in groups. In a pool's, a hyphen may be what tells two apart.
	ungrouped := groupSeparators.Replace(tidy)
	keys = append(keys, tidy)
	if len(ungrouped) == codeLength && strings.Trim(ungrouped, alphabet) == "" {
		keys = append(keys, ungrouped)
	}
	return slices.Compact(keys), nil
}

var groupSeparators = strings.NewReplacer("-", "", " ", "")

// plainRune undoes what a phone or a word processor does to a code.
func plainRune(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
		return r
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.Is(unicode.Dash, r):
		return '-'
	}
	return r
}
