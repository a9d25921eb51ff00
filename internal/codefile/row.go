package codefile

import (
	"regexp"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// doubt is the other reading of an odd row. It follows "may be a code, or may", and is "" for none.
type doubt string

const (
	struck      doubt = "be spent, as it is struck through"
	hidden      doubt = "be spent, as its row is hidden or filtered out"
	unsplit     doubt = "be several cells, as it has a delimiter"
	shifted     doubt = "be cut short or shifted, as its row has another number of cells than the rest"
	aboveHeader doubt = "be a title, as it is above the header"
	masked      doubt = "be partly masked"
	word        doubt = "be a heading, a total or a note, as it is a word among codes"
	rounded     doubt = "have lost its last digits to a spreadsheet, as all rows have only zeros after the 15th"
	otherLength doubt = "be a heading, a total or a code that has lost a part, as few rows have its length"
)

// textDoubts need only the row's text. The first that matches is reported.
var textDoubts = []struct {
	doubt   doubt
	pattern *regexp.Regexp
}{
	{masked, regexp.MustCompile(`[*#•●]{3}|\.\.\.|…`)},
	{"end with a price", regexp.MustCompile(`\p{Sc} ?[\d.,]+$|\d ?\p{Sc}$`)},
	{"start with a list's marker", regexp.MustCompile(`^((\d{1,4}|[a-z])[.):][^.:]*$|[-+*] |[•◦▪‣·●①-⑳\x{F0B7}])`)},
	{"have other text in it, as it has a space", regexp.MustCompile(`\p{Z}`)},
	{"have a stray sign, such as a quote, a bracket or an invisible character",
		regexp.MustCompile(`[^\pL\pM\p{Nd}!#$%&+,./:;=?@^_|~-]|~~|[\x{335}\x{336}]`)},
}

// evenGroups is the one way in which a code may have spaces.
var evenGroups = regexp.MustCompile(`^(\w{3}( \w{3})+|\w{4}( \w{4})+|\w{5}( \w{5})+)( \d{1,4})?$`)

// rejectionOf says why a row has no usable code, or returns "".
func (c *Codes) rejectionOf(row table.Row, code string, own traits) string {
	if code == "" {
		return "the row has no code: " + quote(row.Excerpt())
	}
	if err := check.Text("code", code, check.MaxCodeBytes); err != nil {
		return fault.From(err).Message
	}
	switch mangling := table.Mangling(code, row.Kind(c.Column)); {
	case mangling != "":
		return quote(code) + " " + mangling
	case !own.has(letter | digit):
		return quote(code) + " has no letter or digit"
	case c.isHeading(code):
		return "the header is repeated"
	}
	return ""
}

// doubtOf returns what makes a row odd whatever the other codes are.
func (c *Codes) doubtOf(row table.Row, code string, own traits) doubt {
	switch {
	case row.Kind(c.Column) == table.Struck:
		return struck
	case row.Hidden:
		return hidden
	case c.file.Sheet == "" && c.isShifted(row):
		return shifted
	case own.has(sign) && c.settings.Delimiter == "" && strings.ContainsAny(code, table.CommonDelimiters):
		return unsplit
	}
	return doubtOfText(code, own)
}

func (c *Codes) isShifted(row table.Row) bool {
	// A delimiter that is named for a file with one heading is meant to split what is under it.
	if c.Header.Line == 0 || len(c.Header.Cells) == 1 && c.settings.Delimiter != "" {
		return c.Column > 0 && len(row.Cells) != c.width
	}
	return row.Exceeds(len(c.Header.Cells))
}

func doubtOfText(code string, own traits) doubt {
	if !own.has(sign) || evenGroups.MatchString(code) {
		return ""
	}
	for _, d := range textDoubts {
		if d.pattern.MatchString(code) {
			return d.doubt
		}
	}
	return ""
}

// isTitle is for a row above the header. It is false of one that could be a code.
func (c *Codes) isTitle(row table.Row) bool {
	code := c.codeIn(row)
	own, _ := traitsOf(code)
	isWord := own.has(lower) && !own.has(digit) || own.has(foreign|label)
	isNewWord := isWord && c.census.counts[new(ruler).shapeOf(code, own)] == 0
	return isNewWord || c.rejectionOf(row, code, own) != "" || doubtOfText(code, own) != ""
}
