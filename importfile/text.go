package importfile

import (
	"cmp"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

var jsonMember = regexp.MustCompile(`"\s*:`)

// dialect is how a text file is divided. encoding/csv is not used, as it
// either refuses stray spaces and the bare quotes of old ledgers, or lets one
// open quote swallow the rest of the file without a word.
type dialect struct {
	file      *upload
	encoding  string
	delimiter string
	guessed   bool
	raw       bool
	skip      int // lines, for Excel's "sep=" hint
}

func (u *upload) openText(options table.Options) (err error) {
	if options.Sheet != "" {
		return fault.Field("sheet", "applies only to xlsx files")
	}
	d := dialect{file: u, encoding: options.Encoding, raw: true}
	first, err := table.Sample(d.rows())
	if len(first) > 0 {
		err = cmp.Or(refuseText(first[0].Cells[0]), err)
	}
	if err != nil {
		return err
	}
	if len(first) == 0 {
		return table.ErrEmpty
	}
	u.JSONLines = options.Delimiter == "" && areJSONLines(first)
	if u.JSONLines {
		u.Scan = d.rows()
		return nil
	}
	u.IsVerbatim = u.hasVerbatimMark()
	if hint, ok := strings.CutPrefix(strings.Trim(first[0].Cells[0], `"`), "sep="); ok && len(hint) <= 1 {
		d.skip = first[0].Line
		options.Delimiter = cmp.Or(options.Delimiter, hint, "tab")
	}
	if d.raw = false; options.Delimiter == "" {
		d.guessed = true
		d.delimiter = d.sniff(options.Heading)
	} else if d.delimiter, err = table.ParseDelimiter(options.Delimiter); err != nil {
		return err
	}
	u.Scan = d.rows()
	return nil
}

// areJSONLines also holds below comments, so that they are refused as such and not read as a header.
// A line within a table's quoted cell is no JSON object, as its quotes are doubled.
func areJSONLines(first []table.Row) bool {
	for n, row := range first {
		line := row.Cells[0]
		if strings.HasPrefix(line, "{") && jsonMember.MatchString(line) {
			return n == 0 || jsontext.Value(line).IsValid()
		}
	}
	return false
}

// hasVerbatimMark looks at both ends, as a file whose lines end in LF CR can end like a marked export.
func (u *upload) hasVerbatimMark() bool {
	has := func(text string, offset int64) bool {
		found := make([]byte, len(text))
		_, _ = u.content.ReadAt(found, offset)
		return string(found) == text
	}
	const end = "\r\n" + table.VerbatimMark
	return has("\ufeff", 0) && has(end, u.content.Size()-int64(len(end)))
}

// sniff picks the delimiter that sets off the heading, or else that divides the
// most rows into equally many cells, if that is at least half of them.
func (d dialect) sniff(heading string) (best string) {
	bestScore := 0
	for _, candidate := range table.CommonDelimiters {
		d.delimiter = string(candidate)
		rows, err := table.Sample(d.rows())
		if len(rows) == 0 && errors.Is(err, fault.TooLarge) {
			return d.delimiter // so that the file is refused, and each of its rows is not taken for one long cell
		}
		widths, score, divided := map[int]int{}, 0, 0
		for _, row := range rows {
			if len(row.Cells) > 1 {
				widths[len(row.Cells)]++
				score, divided = max(score, widths[len(row.Cells)]), divided+1
			}
		}
		if slices.ContainsFunc(rows, func(r table.Row) bool { return len(r.Cells) > 1 && r.Find(heading) >= 0 }) {
			score += table.SampleRows
		} else if 2*divided < len(rows) {
			score = 0
		}
		if score > bestScore {
			best, bestScore = d.delimiter, score
		}
	}
	return best
}

func (d dialect) rows() iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		source := newLines(d.file.reader(), d.encoding)
		for text, ok := source.next(); ok; text, ok = source.next() {
			if d.onlyDelimiters(text) {
				continue
			}
			row := table.Row{Line: source.number}
			if d.raw {
				row.Cells = []string{typed.Trim(text)}
			} else {
				d.split(&row, text, source)
			}
			if source.err == nil && row.Line > d.skip && !table.Blank(row.Cells) && !yield(row, nil) {
				return
			}
		}
		if source.err != nil {
			yield(table.Row{}, source.err)
		}
	}
}

// onlyDelimiters spares the work of splitting the empty rows that a spreadsheet can save by the million.
func (d dialect) onlyDelimiters(text string) bool {
	if d.raw || d.guessed {
		return strings.TrimLeft(text, table.CommonDelimiters) == ""
	}
	return strings.TrimLeft(text, d.delimiter) == ""
}

func (d dialect) cut(text string) (cell, rest string, more bool) {
	if d.delimiter == "" {
		return text, "", false
	}
	return strings.Cut(text, d.delimiter)
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// split fills a row with the cells of a line, and of the further lines that its quotes take in.
func (d dialect) split(row *table.Row, text string, source *lines) {
	size := 0
	for more := true; more; {
		var written string
		var isQuoted bool
		if opened, ok := strings.CutPrefix(strings.TrimLeft(text, " \u00a0"), `"`); ok {
			written, text, more, isQuoted = d.quoted(text, opened, source)
		} else {
			written, text, more = d.cut(text)
		}
		cell := typed.Trim(written)
		if isQuoted {
			cell = lineBreaks.Replace(cell)
			row.SetKind(len(row.Cells), table.Quoted)
		}
		if isQuoted && cell != written {
			if row.Untrimmed == nil {
				row.Untrimmed = map[int]string{}
			}
			row.Untrimmed[len(row.Cells)] = table.Unguard(written, d.delimiter)
			size += len(written) - len(cell)
		}
		cell = table.Unguard(cell, d.delimiter)
		row.Cells = append(row.Cells, cell)
		size += len(cell)
		if len(row.Cells) > table.MaxCells || size > table.MaxRowBytes {
			source.err = table.RowTooLarge(source.number)
			return
		}
	}
}

// quoted reads a cell that starts with a quote. If text follows the closing
// quote on the same line, the quotes were only part of the text.
func (d dialect) quoted(whole, text string, source *lines) (cell, rest string, more, isQuoted bool) {
	var value strings.Builder
	for start := source.number; ; {
		before, after, closed := strings.Cut(text, `"`)
		value.WriteString(before)
		switch {
		case closed && strings.HasPrefix(after, `"`):
			value.WriteByte('"')
			text = after[1:]
		case closed:
			if stray, rest, more := d.cut(after); typed.Trim(stray) == "" {
				return value.String(), rest, more, true
			}
			if source.number == start {
				cell, rest, more = d.cut(whole)
				return cell, rest, more, false
			}
			source.err = table.Problem(start, "opens a quote that is not closed properly")
			return "", "", false, false
		case d.delimiter == "|":
			cell, rest, more = d.cut(whole) // a ledger has one row a line, and knows nothing of quoting
			return cell, rest, more, false
		default:
			value.WriteString(source.end)
			var ok bool
			if text, ok = source.next(); !ok || value.Len() > table.MaxRowBytes {
				source.err = cmp.Or(source.err, table.Problem(start, "opens a quote that is never closed"))
				return "", "", false, false
			}
			value.WriteString(source.mark)
		}
	}
}
