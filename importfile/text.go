package importfile

import (
	"cmp"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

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
	line := first[0].Cells[0]
	u.JSONLines = options.Delimiter == "" && strings.HasPrefix(line, "{") && jsonMember.MatchString(line)
	if u.JSONLines {
		u.Scan = d.rows()
		return nil
	}
	if hint, ok := strings.CutPrefix(strings.Trim(line, `"`), "sep="); ok && len(hint) <= 1 {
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
				row.Cells, row.Untrimmed = d.split(text, source)
				row.Unsplit = d.guessed && d.delimiter == "" && looksDelimited(typed.Trim(text))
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

func looksDelimited(text string) bool {
	return !strings.HasPrefix(text, `"`) && strings.ContainsAny(text, table.CommonDelimiters)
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

// split returns a row's cells, and by their places those that read otherwise between their quotes.
func (d dialect) split(text string, source *lines) (cells []string, exact map[int]string) {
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
		}
		if isQuoted && cell != written {
			if exact == nil {
				exact = map[int]string{}
			}
			exact[len(cells)] = table.Unguard(written, d.delimiter)
			size += len(written) - len(cell)
		}
		cell = table.Unguard(cell, d.delimiter)
		cells = append(cells, cell)
		size += len(cell)
		if len(cells) > table.MaxCells || size > table.MaxRowBytes {
			source.err = table.RowTooLarge(source.number)
			return nil, nil
		}
	}
	return cells, exact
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
