package codefile

import (
	"io"
	"iter"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/internal/table"
)

// jsonCode is a line of JSON Lines.
type jsonCode struct {
	Code string `json:"code"`
	// Verbatim is set on the last line of an export that the rules would question.
	Verbatim bool `json:"verbatim,omitzero"`
}

// Write streams codes in a format of [table.Export], and returns how many it wrote. [Read] takes them back unchanged.
//
// A pool may have odd codes, which someone has vouched for once. So the codes pass the rules of an import as they are
// written, and if any fails, the file ends with a mark that stands for the setting verbatim.
func Write(w io.Writer, format string, codes iter.Seq2[string, error]) (int64, error) {
	export := table.Export[jsonCode]{
		Format: format,
		Header: []string{heading},
		Cells:  func(line jsonCode) []string { return []string{line.Code} },
	}
	c := &Codes{file: &table.File{}, Header: table.Row{Cells: export.Header}, census: census{counts: map[shape]int{}}}
	var held jsonCode // until it is known to be the last, or not
	count, err := export.Write(w, func(yield func(jsonCode, error) bool) {
		var ruler ruler
		row := table.Row{Cells: make([]string, 1)}
		for code, err := range codes {
			if (err != nil || row.Line > 0) && !yield(held, err) {
				return
			}
			held.Code, row.Cells[0] = code, code
			row.Line++
			c.count(c.check(row, &ruler))
		}
		if row.Line > 0 {
			c.judge()
			held.Verbatim = c.hasRejected || c.hasOdd
			yield(held, nil)
		}
	})
	if err == nil && held.Verbatim && format == table.CSV {
		_, err = io.WriteString(w, table.VerbatimMark)
	}
	return count, err
}

// readAsCodes makes a file of JSON Lines give a table of one column.
func readAsCodes(file *table.File) {
	lines := file.Scan
	file.Scan = func(yield func(table.Row, error) bool) {
		for row, err := range lines {
			var line jsonCode
			if err == nil && json.Unmarshal([]byte(row.Cells[0]), &line, json.RejectUnknownMembers(true)) != nil {
				err = table.Problem(row.Line, `is %.500s, but must be like {"code":"AB12"}, with no more`, row.Cells[0])
			}
			file.IsVerbatim = line.Verbatim
			if !yield(table.Row{Line: row.Line, Cells: []string{line.Code}}, err) {
				return
			}
		}
	}
}
