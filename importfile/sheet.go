package importfile

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// maxSheetBytes bounds a sheet's text. Its cells can share one long string, so the file's size does not.
const maxSheetBytes = 1 << 30

// tally counts lines of some kind.
type tally struct{ count, first int }

func (t *tally) add(line int) {
	t.count++
	t.first = cmp.Or(t.first, line)
}

// sheetReader is one pass over a sheet.
type sheetReader struct {
	book  *workbook
	xml   *xmlPart
	value []byte // of the cell being read

	row                  table.Row
	rowBytes, sheetBytes int
	hidden, unsaved      tally
	mergedDown           map[int]table.Merge
}

// rows reads a sheet. If it reaches the end, it calls done.
func (b *workbook) rows(s sheet, done func(*sheetReader)) iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		r := &sheetReader{book: b, xml: b.parts.open(s.part), mergedDown: map[int]table.Merge{}}
		for element, more := r.xml.within(0); more; element, more = r.xml.within(0) {
			if element.Name.Local == "mergeCell" {
				r.noteMerge(attribute(element, "ref"))
			}
			if element.Name.Local == "row" && r.readRow(element) && !yield(r.row, nil) {
				return
			}
		}
		if r.xml.err != nil {
			yield(table.Row{}, r.xml.err)
			return
		}
		done(r)
	}
}

func (r *sheetReader) noteMerge(span string) {
	const longest = len("XFD1048576:XFD1048576")
	from, to, _ := strings.Cut(span, ":")
	lineOf := func(reference string) string { return strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") }
	column := columnOf(from)
	if lineOf(from) == lineOf(to) || len(span) > longest || column >= table.MaxCells {
		return
	}
	if line, _ := strconv.Atoi(lineOf(from)); line > r.mergedDown[column].Line {
		r.mergedDown[column] = table.Merge{Range: span, Line: line}
	}
}

func (r *sheetReader) notes() (notes []string) {
	if r.hidden.count > 0 {
		notes = append(notes, fmt.Sprintf(
			"the sheet has rows that are hidden or filtered out: %d, from line %d", r.hidden.count, r.hidden.first))
	}
	if r.unsaved.count > 0 {
		notes = append(notes, fmt.Sprintf("formulas with no saved value were read as empty: %d, from line %d; "+
			"open the file in a spreadsheet and save it", r.unsaved.count, r.unsaved.first))
	}
	return notes
}

// readRow reports whether the row has anything in it.
func (r *sheetReader) readRow(start xml.StartElement) bool {
	numbered, _ := strconv.ParseInt(attribute(start, "r"), 10, 32)
	r.row = table.Row{Line: max(int(numbered), r.row.Line+1)}
	r.rowBytes = 0
	column := -1
	r.xml.each(func(element xml.StartElement) {
		if element.Name.Local != "c" {
			return
		}
		column = max(columnOf(attribute(element, "r")), column+1)
		text, kind, err := r.readCell(element)
		r.xml.err = cmp.Or(r.xml.err, err, r.put(column, typed.Trim(text), kind))
	})
	if r.xml.err != nil || len(r.row.Cells) == 0 {
		return false
	}
	r.row.Hidden = isTrue(attribute(start, "hidden")) || attribute(start, "ht") == "0"
	if r.row.Hidden {
		r.hidden.add(r.row.Line)
	}
	return true
}

// columnOf reads a reference such as AB12. It returns -1 if there is none.
func columnOf(reference string) int {
	column := 0
	for _, letter := range strings.ToUpper(reference) {
		if letter < 'A' || letter > 'Z' || column > table.MaxCells {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1
}

func (r *sheetReader) put(column int, text string, kind table.Kind) error {
	if text == "" {
		return nil
	}
	if column >= table.MaxCells {
		return table.Problem(r.row.Line, "has more than %d cells", table.MaxCells)
	}
	// Each cell also counts as the byte of a delimiter, so a far column in every row is no way around the limits.
	size := len(text) + column - len(r.row.Cells)
	r.rowBytes += size
	r.sheetBytes += size
	if r.rowBytes > table.MaxRowBytes {
		return table.Problem(r.row.Line, "is longer than %d bytes", table.MaxRowBytes)
	}
	if r.sheetBytes > maxSheetBytes {
		return fault.New(fault.TooLarge, "file line %d takes the sheet past %d bytes of text", r.row.Line,
			maxSheetBytes)
	}
	r.row.Cells = append(r.row.Cells, make([]string, column-len(r.row.Cells))...)
	r.row.Cells = append(r.row.Cells, text)
	r.row.SetKind(column, kind)
	return nil
}

func (r *sheetReader) readCell(start xml.StartElement) (text string, kind table.Kind, err error) {
	r.value = r.value[:0]
	var hasFormula, hasValue, isStruck bool
	cellType := attribute(start, "t")
	r.xml.each(func(element xml.StartElement) {
		switch element.Name.Local {
		case "v":
			r.value = r.xml.appendText(r.value)
			hasValue = len(r.value) > 0 || cellType == "str"
		case "is":
			r.value, isStruck = r.xml.appendRichText(r.value)
			hasValue = true
		case "f":
			hasFormula = true
		}
	})
	if hasFormula && r.book.uncalculated && string(r.value) == "0" {
		r.value = r.value[:0]
		hasValue = false
	}
	if hasFormula && !hasValue {
		r.unsaved.add(r.row.Line)
	}
	if len(r.value) == 0 {
		return "", table.Text, nil
	}
	value := string(r.value)
	if cellType == "s" {
		if value, isStruck, err = r.book.shared.at(strings.TrimSpace(value)); err != nil {
			return "", table.Text, err
		}
	}
	style := r.book.styles.styleOf(attribute(start, "s"))
	text, kind, err = r.book.show(value, cellType, style.format)
	if isStruck || style.isStruck {
		kind = table.Struck
	}
	return text, kind, err
}

func (b *workbook) show(value, cellType string, format numberFormat) (string, table.Kind, error) {
	switch cellType {
	case "", "n":
		return b.styles.number(strings.TrimSpace(value), format)
	case "d":
		return value, table.Date, nil
	case "b":
		return strings.ToUpper(strconv.FormatBool(isTrue(value))), table.Text, nil
	}
	text, err := b.styles.text(value, format)
	return text, table.Text, err
}
