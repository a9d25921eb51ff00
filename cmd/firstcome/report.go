//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/api/wire"
)

// report is how a file was read, as labelled lines. Text from the file is quoted, so that nothing in it is hidden.
type report struct{ strings.Builder }

func (r *report) add(label, format string, args ...any) {
	fmt.Fprintf(r, "%s\t%s\n", label, fmt.Sprintf(format, args...))
}

func (r *report) addLayout(sheet string, headerLine int, skipped []wire.SkippedLine, notes []string) {
	if sheet != "" {
		r.add("sheet", "%q", sheet)
	}
	for _, title := range skipped {
		r.add("skipped", "line %d: %q", title.Line, title.Text)
	}
	if headerLine > 0 {
		r.add("header", "line %d", headerLine)
	} else {
		r.add("header", "none")
	}
	for _, note := range notes {
		r.add("note", "%s", note)
	}
}

func (f fileFlags) outcome() string {
	if f.DryRun {
		return "dry run"
	}
	return "imported"
}

func (f fileFlags) describeCodes(codes wire.CodeImport) string {
	var r report
	r.addLayout(codes.Sheet, codes.HeaderLine, codes.Skipped, codes.Notes)
	if codes.Heading != "" {
		r.add("column", "%d, headed %q", codes.Column, codes.Heading)
	} else {
		r.add("column", "%d", codes.Column)
	}
	r.add("first", "%q", codes.Preview)
	if !slices.Equal(codes.Preview, codes.Last) {
		r.add("last", "%q", codes.Last)
	}
	for _, problem := range codes.Problems {
		r.add("left out", "line %d: %s", problem.Line, problem.Reason)
	}
	r.add(f.outcome(), "%d added, %d duplicates, %d rejected", codes.Added, codes.Duplicates, codes.Rejected)
	return strings.TrimSpace(r.String())
}

func (f fileFlags) describeLedger(l wire.TicketImport) string {
	var r report
	r.addLayout(l.Sheet, l.HeaderLine, l.Skipped, l.Notes)
	r.add("ids", "%s to %s from %q, in %d rows, of which %d are superseded", l.First, l.Last, l.IDColumn, l.Rows,
		l.Superseded)
	if l.StateColumn != "" {
		r.add("column", "%q has the states", l.StateColumn)
	}
	r.add("states", "%d waiting, %d done, %d failed, %d cancelled",
		l.Counts.Waiting, l.Counts.Done, l.Counts.Failed, l.Counts.Cancelled)
	r.add("gaps", "%d %s", l.Gaps, strings.Join(l.GapRanges, " "))
	if f.DryRun {
		r.add(f.outcome(), "the next number would be %d", l.Next)
	} else {
		r.add(f.outcome(), "%d added, %d unchanged, %d purged; the next number is %d", l.Added, l.Unchanged, l.Purged,
			l.Next)
	}
	return strings.TrimSpace(r.String())
}
