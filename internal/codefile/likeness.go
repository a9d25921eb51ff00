package codefile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A heading or a total can be any word in any language. What gives it away is that it differs
// from the rest of its column in a way in which the rest do not differ from each other.

// traits is a set of the kinds of character in a text.
type traits uint8

const (
	digit traits = 1 << iota
	upper
	lower
	foreign // a letter of another script than Latin
	space
	dash // which many codes have
	mark // any other

	letter = upper | lower | foreign
)

func traitsOf(text string) (found traits) {
	for _, r := range text {
		switch {
		case r >= 'A' && r <= 'Z':
			found |= upper
		case unicode.IsDigit(r):
			found |= digit
		case unicode.IsSpace(r):
			found |= space
		case r > unicode.MaxASCII && !unicode.Is(unicode.Latin, r) && (unicode.IsLetter(r) || unicode.IsMark(r)):
			found |= foreign
		case unicode.IsUpper(r):
			found |= upper
		case unicode.IsLower(r):
			found |= lower
		case r == '-':
			found |= dash
		default:
			found |= mark
		}
	}
	return found
}

func lengthOf(text string) int { return utf8.RuneCountInString(norm.NFC.String(text)) }

func isWord(text string) bool {
	t := traitsOf(text)
	return t&letter != 0 && t&digit == 0 && (t&foreign != 0 || len(text) > 1)
}

var (
	consonants = regexp.MustCompile(`(?i)[^aeiou]`)
	cluster    = regexp.MustCompile(`(?i)[^aeiouy]{3}`)
	titleCase  = regexp.MustCompile(`^[A-Z][a-z]{4,}$`)
)

// readsAsWord tells a word from most of the random codes that happen to have no digit.
func readsAsWord(text string) bool {
	vowels := len(consonants.ReplaceAllString(text, ""))
	return isWord(text) && (titleCase.MatchString(text) || 3*vowels >= len(text) && !cluster.MatchString(text))
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

// likeness is what some cells have in common.
type likeness struct {
	count int
	// any is what one of them has, and all what every one has.
	any, all   traits
	allLetters bool
	withDigits int
	// length is that of every one, or 0 if they differ or there is only one.
	length int
	// numbered is set if they differ only in their digits, like A9 and A10.
	numbered bool
}

func likenessOf(cells []string) likeness {
	l := likeness{count: len(cells), all: ^traits(0), allLetters: true, numbered: true}
	if len(cells) > 1 {
		l.length = lengthOf(cells[0])
	}
	for _, cell := range cells {
		t := traitsOf(cell)
		l.any |= t
		l.all &= t
		l.withDigits += int(t & digit)
		l.allLetters = l.allLetters && t&letter != 0
		l.numbered = l.numbered && withoutDigits(cell) == withoutDigits(cells[0])
		if lengthOf(cell) != l.length {
			l.length = 0
		}
	}
	if len(cells) < manyWithDigits && !slices.ContainsFunc(cells, isNoOffer) {
		l.length = 0 // SAVE10 and SAVE20 are of one length by chance
	}
	return l
}

var offer = regexp.MustCompile(`(?i)^[a-z]*([aeiou][^aeiou\d\W]|[^aeiou\d\W][aeiou])[a-z]+-?([1-9][05]|20\d\d)$`)

// isNoOffer is false of a word with a discount or a year.
func isNoOffer(cell string) bool { return !offer.MatchString(cell) }

// doubt is how unlike the codes a cell is.
type doubt int

const (
	noDoubt doubt = iota
	// someDoubt is for a cell that could be a code which somebody made up, such as WELCOME.
	someDoubt
	muchDoubt
)

const (
	// manyAlike is how many made-up codes are unlikely to share a length by chance.
	manyAlike = 5
	// manyWithDigits is the same for all having a digit.
	manyWithDigits = 20
	// longCode is the least length of a code that a program would make.
	longCode = 6
)

// doubtOf compares a cell with the others. Among dissimilar codes, little stands out.
func (l likeness) doubtOf(cell string) doubt {
	own := traitsOf(cell)
	novel := own &^ l.any
	switch {
	case l.count == 0:
		return noDoubt
	case novel&(foreign|space) != 0:
		return muchDoubt
	case isWord(cell) && (novel&lower != 0 || l.any&(letter|mark) == 0):
		return muchDoubt
	case l.length > 0 && 2*l.withDigits > l.count && readsAsWord(cell):
		return someDoubt
	case isWord(cell) && l.all&digit != 0 && (l.length > 0 || l.count >= manyWithDigits):
		return someDoubt
	case l.length > 0 && l.differsInForm(cell, novel):
		return someDoubt
	}
	return noDoubt
}

// differsInForm is for cells that all have one length.
func (l likeness) differsInForm(cell string, novel traits) bool {
	length := lengthOf(cell)
	switch {
	case novel&mark != 0 && l.length >= longCode, l.allLetters && l.length >= longCode && traitsOf(cell)&letter == 0:
		return true
	case length == l.length:
		return false
	case 2*length <= l.length && (l.length >= longCode || isWord(cell) || l.any&letter == 0):
		return true
	case novel&(lower|mark) != 0, l.allLetters && traitsOf(cell)&letter == 0:
		return true
	case novel&letter != 0 && l.any&letter == 0:
		return true
	}
	return l.count >= manyAlike && (isWord(cell) || !l.numbered)
}

// maxOddRows bounds the rows at each end that may be a title, a header, totals or notes.
const maxOddRows = 10

// oddEnds returns how many cells at the start and at the end are unlike those between them.
// Either end can hide the other, as a Korean heading does a Korean total, so they are found together.
// Of two readings that set aside as many cells, the one with more at the start wins.
func oddEnds(cells []string, maxFirst, maxLast int) (first, last int) {
	for f := 0; f <= maxFirst; f++ {
		for l := 0; l <= maxLast && f+l < len(cells); l++ {
			if f+l >= first+last && areOdd(cells, f, l) {
				first, last = f, l
			}
		}
	}
	return first, last
}

func areOdd(cells []string, first, last int) bool {
	between := likenessOf(cells[first : len(cells)-last])
	// A few cells may outweigh more only if they are plainly of one batch.
	if max(first, last) > between.count && !between.isBatch() {
		return false
	}
	above := slices.Clone(cells[:first])
	slices.Reverse(above)
	return between.excludes(above) && between.excludes(cells[len(cells)-last:])
}

func (l likeness) isBatch() bool {
	return l.length > 0 && l.all&digit != 0 && l.any&(space|foreign) == 0
}

// excludes reports whether every one of some cells is doubtful, and the nearest, which come first,
// are not just another batch.
func (l likeness) excludes(cells []string) bool {
	isCode := func(cell string) bool { return l.doubtOf(cell) == noDoubt }
	return !slices.ContainsFunc(cells, isCode) && !likenessOf(cells[:min(len(cells), 2)]).isBatch()
}

// commonHeadings catches a heading above codes that are too dissimilar for it to stand out.
var commonHeadings = regexp.MustCompile(
	`(?i)(^|[ _#-])((coupon|promo|voucher|gift)?codes?|coupons?|vouchers?|serials?|pins?)($|[ _:#])|코드|쿠폰|번호`)

func isCommonHeading(cell string) bool {
	return traitsOf(cell)&digit == 0 && commonHeadings.MatchString(norm.NFC.String(cell))
}
