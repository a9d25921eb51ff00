package codefile

import (
	"io"
	"iter"

	"github.com/firstcome-go/firstcome/internal/table"
)

type writtenCode struct {
	Code string `json:"code"`
}

// Write streams codes in a format of [table.Export], and returns how many it wrote. [Read] takes the CSV back.
func Write(w io.Writer, format string, codes iter.Seq2[string, error]) (int64, error) {
	export := table.Export[writtenCode]{
		Format: format,
		Header: []string{Heading},
		Cells:  func(row writtenCode) []string { return []string{row.Code} },
	}
	return export.Write(w, func(yield func(writtenCode, error) bool) {
		for code, err := range codes {
			if !yield(writtenCode{code}, err) {
				return
			}
		}
	})
}
