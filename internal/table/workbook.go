package table

import (
	"archive/zip"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxUnpackedBytes bounds an xlsx file once unzipped: twice what a million codes take.
	maxUnpackedBytes = 256 << 20
	// exactDigits is how many digits a spreadsheet keeps of a number.
	exactDigits = 15
)

var errWorkbook = fault.Field("file", "is a zip file but not a readable xlsx workbook; save it as xlsx or CSV")

func (f *File) openWorkbook(options Options) (err error) {
	archive, err := zip.NewReader(f.content, f.content.Size())
	if err != nil {
		return errWorkbook
	}
	// The sizes can be trusted: archive/zip fails an entry that runs past its own.
	var unpacked uint64
	for _, entry := range archive.File {
		if unpacked += min(entry.UncompressedSize64, maxUnpackedBytes+1); unpacked > maxUnpackedBytes {
			tooLarge := fault.Oversize("file", maxUnpackedBytes)
			tooLarge.Message += " once unpacked"
			return tooLarge
		}
	}
	defer func() {
		if recover() != nil { // excelize indexes by numbers that it reads from the file
			err = errWorkbook
		}
	}()
	book, err := excelize.OpenReader(f.reader(), excelize.Options{UnzipSizeLimit: maxUnpackedBytes})
	if err != nil {
		return errWorkbook
	}
	f.closers = append(f.closers, book.Close)
	sheet, err := chooseSheet(book, options)
	f.rows = sheetRows(book, sheet)
	return err
}

// chooseSheet takes the sheet named, or the only one with data, or the only one with the heading.
func chooseSheet(book *excelize.File, options Options) (string, error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return "", errWorkbook
	}
	if options.Sheet != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, options.Sheet) }); i >= 0 {
			return names[i], nil
		}
		return "", fault.Field("sheet", "must be one of %q", names)
	}
	var filled, headed []string
	for _, name := range names {
		rows, _ := sample(sheetRows(book, name))
		if visible, _ := book.GetSheetVisible(name); visible && len(rows) > 0 {
			if filled = append(filled, name); slices.ContainsFunc(rows, func(r Row) bool { return r.Find(options.Heading) >= 0 }) {
				headed = append(headed, name)
			}
		}
	}
	switch {
	case len(headed) == 1:
		return headed[0], nil
	case len(filled) > 1:
		return "", fault.Field("sheet", "is needed, as several have data: %q", filled)
	}
	return append(filled, names[0])[0], nil
}

func sheetRows(book *excelize.File, sheet string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		rows, err := book.Rows(sheet)
		if err != nil {
			yield(Row{}, errWorkbook)
			return
		}
		defer func() { _ = rows.Close() }()
		for line := 1; line <= excelize.TotalRows; line++ {
			cells, more, err := nextCells(book, sheet, rows, line)
			if err != nil {
				yield(Row{}, Problem(line, "of the workbook cannot be read"))
			}
			if !more || !blank(cells) && !yield(Row{Line: line, Cells: cells}, nil) {
				return
			}
		}
	}
}

// nextCells reads a row as the spreadsheet shows it, so a format's leading zeros are kept.
func nextCells(book *excelize.File, sheet string, rows *excelize.Rows, line int) (cells []string, more bool, err error) {
	defer func() {
		if recover() != nil {
			more, err = false, errWorkbook
		}
	}()
	if !rows.Next() {
		return nil, false, rows.Error()
	}
	if cells, err = rows.Columns(); err != nil {
		return nil, false, err
	}
	for i, cell := range cells {
		cells[i] = trim(cell)
		if len(cell) <= exactDigits || !strings.HasSuffix(cell, "0") || strings.Trim(cell, "0123456789") != "" {
			continue
		}
		// A long number's last digits have become zeros. It is given in the notation that shows this.
		name, _ := excelize.CoordinatesToCellName(i+1, line)
		if kind, _ := book.GetCellType(sheet, name); kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber {
			number, _ := strconv.ParseFloat(cell, 64)
			cells[i] = strconv.FormatFloat(number, 'E', 5, 64)
		}
	}
	return cells, true, nil
}
