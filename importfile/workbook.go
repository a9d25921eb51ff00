package importfile

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	maxSheets = 1000
	// A spreadsheet allows a sheet's name 31 characters.
	maxSheetNameBytes = 256
)

type workbook struct {
	parts  *parts
	sheets []sheet
	shared sharedStrings
	styles styles
	// uncalculated is set if the program that wrote it had no results for its formulas, and put 0 for each.
	uncalculated bool
}

type sheet struct {
	name, part string
	hidden     bool
}

func (u *upload) openWorkbook(options table.Options) error {
	book, err := u.readWorkbook()
	if err != nil {
		return err
	}
	chosen, others, err := book.chooseSheet(options)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		note := fmt.Sprintf("only the sheet %q was read; these also have data: %q", chosen.name, others)
		u.OpeningNotes = append(u.OpeningNotes, note)
	}
	u.Sheet = chosen.name
	u.Scan = book.rows(chosen, func(r *sheetReader) {
		u.ReadingNotes = r.notes()
		u.MergedDown = r.mergedDown
	})
	return nil
}

func (u *upload) readWorkbook() (*workbook, error) {
	parts, err := openParts(u.content)
	if err != nil {
		return nil, err
	}
	book := &workbook{parts: parts}
	relations, err := book.readSheetList()
	if err != nil || len(book.sheets) == 0 {
		return nil, refuseZipped(parts.archive)
	}
	if name := targetOf(relations, "styles"); name != "" {
		if err := book.styles.read(parts.open(name)); err != nil {
			return nil, err
		}
	}
	// Some programs list the shared strings, and then write none.
	if x := parts.open(targetOf(relations, "sharedStrings")); x.err == nil {
		book.shared, err = u.readSharedStrings(x)
	}
	return book, err
}

// readSheetList returns the workbook's relations.
func (b *workbook) readSheetList() ([]relation, error) {
	top, err := b.parts.relations("")
	if err != nil {
		return nil, err
	}
	name := targetOf(top, "officeDocument")
	relations, err := b.parts.relations(name)
	if err != nil {
		return nil, err
	}
	// Each part is taken only once, or many sheets could all be one that is slow to read.
	unlisted := map[string]string{}
	taken := map[string]bool{}
	for _, r := range relations {
		if r.kind == "worksheet" && !taken[strings.ToLower(r.target)] {
			unlisted[r.id] = r.target
			taken[strings.ToLower(r.target)] = true
		}
	}
	x := b.parts.open(name)
	x.each(func(element xml.StartElement) {
		if element.Name.Local == "workbookPr" && isTrue(attribute(element, "date1904")) {
			b.styles.date1904 = true
		}
		if element.Name.Local == "calcPr" && isTrue(attribute(element, "fullCalcOnLoad")) {
			b.uncalculated = true
		}
		id := attribute(element, "id")
		if element.Name.Local != "sheet" || unlisted[id] == "" {
			return
		}
		s := sheet{name: attribute(element, "name"), part: unlisted[id]}
		s.hidden = slices.Contains([]string{"hidden", "veryHidden"}, attribute(element, "state"))
		b.sheets = append(b.sheets, s)
		delete(unlisted, id)
		if len(b.sheets) > maxSheets || len(s.name) > maxSheetNameBytes {
			x.err = errWorkbook
		}
	})
	return relations, x.err
}

// chooseSheet takes the sheet named, or the only visible one with the heading, or the only visible one with data.
// It also returns the names of the others that have data.
func (b *workbook) chooseSheet(options table.Options) (chosen sheet, others []string, _ error) {
	var filled, visible, headed []sheet
	for _, s := range b.sheets {
		rows, err := table.Sample(b.rows(s, func(*sheetReader) {}))
		if len(rows) == 0 && err == nil {
			continue
		}
		filled = append(filled, s)
		if s.hidden {
			continue
		}
		visible = append(visible, s)
		if slices.ContainsFunc(rows, func(r table.Row) bool { return r.Find(options.Heading) >= 0 }) {
			headed = append(headed, s)
		}
	}
	named := table.Row{Cells: namesOf(b.sheets)}.Find(options.Sheet)
	switch {
	case named >= 0:
		chosen = b.sheets[named]
	case options.Sheet != "":
		return sheet{}, nil, fault.Field("sheet", "must be one of %q", namesOf(b.sheets))
	case len(headed) == 1:
		chosen = headed[0]
	case len(visible) == 1:
		chosen = visible[0]
	case len(filled) == 0:
		return sheet{}, nil, table.ErrEmpty
	case len(visible) == 0:
		return sheet{}, nil, fault.Field("sheet", "is needed, as only hidden ones have data: %q", namesOf(filled))
	default:
		return sheet{}, nil, fault.Field("sheet", "is needed, as several have data: %q", namesOf(visible))
	}
	return chosen, namesOf(slices.DeleteFunc(filled, func(s sheet) bool { return s == chosen })), nil
}

func namesOf(sheets []sheet) []string {
	var names []string
	for _, s := range sheets {
		names = append(names, s.name)
	}
	return names
}
