package model

// CodeImport counts the rows of a file of codes, and says how it was read. A dry run gives the same.
type CodeImport struct {
	Added int64 `json:"added"`
	// Column is the number, from 1, of the column that was read.
	Column int `json:"column,omitzero"`
	// Duplicates are repeated in the file, or are in the namespace already.
	Duplicates int64 `json:"duplicates"`
	// HeaderLine is the line of the header, or 0.
	HeaderLine int `json:"header_line,omitzero"`
	// Heading is the column's cell in the header.
	Heading string `json:"heading,omitzero"`
	// Last is the last few codes read.
	Last []string `json:"last,omitempty"`
	// Notes says what else a person should know, such as that a workbook has other sheets.
	Notes []string `json:"notes,omitempty"`
	// Preview is the first few codes read.
	Preview []string `json:"preview,omitempty"`
	// Problems explains the first 1,000 rows that were rejected, belong to another
	// campaign, or are duplicates only because codes are matched in any letter case.
	Problems []LineProblem `json:"problems"`
	Rejected int64         `json:"rejected"`
	// Replayed is set by the library. Over HTTP it is a header, which the client gives in its Result.
	Replayed bool `json:"-"`
	// Sheet is the one that was read, of a workbook.
	Sheet string `json:"sheet,omitzero"`
	// Skipped has the titles above the header, and the odd rows that were left out on request: the first 1,000.
	Skipped []SkippedLine `json:"skipped,omitempty"`
}

// TicketImport counts the rows of a ledger, and says how it was read.
// Rows = Superseded + Added + Unchanged + Purged. A dry run counts only the first two.
type TicketImport struct {
	Added int64 `json:"added"`
	// Counts has the file's tickets by the state in which they are imported.
	Counts Counts `json:"counts,omitzero"`
	// First is their lowest id.
	First string `json:"first,omitzero"`
	// GapRanges lists the first 100 runs of numbers that the file skips, such as "T4-T6".
	GapRanges []string `json:"gap_ranges"`
	// Gaps counts the numbers that the file skips.
	Gaps int64 `json:"gaps"`
	// HeaderLine is the line of the header, or 0.
	HeaderLine int `json:"header_line,omitzero"`
	// IDColumn names the column that gave the ids.
	IDColumn string `json:"id_column,omitzero"`
	// Last is the highest id.
	Last string `json:"last,omitzero"`
	// Next is the number that the next ticket gets.
	Next int64 `json:"next"`
	// Notes says what else a person should know, such as that a workbook has other sheets.
	Notes []string `json:"notes,omitempty"`
	// Purged rows have numbers that were purged, which are never used again.
	Purged int64 `json:"purged"`
	// Replayed is set by the library. Over HTTP it is a header, which the client gives in its Result.
	Replayed bool  `json:"-"`
	Rows     int64 `json:"rows"`
	// Sheet is the one that was read, of a workbook.
	Sheet string `json:"sheet,omitzero"`
	// Skipped has the titles above the header.
	Skipped []SkippedLine `json:"skipped,omitempty"`
	// StateColumn names the column that gave the states.
	StateColumn string `json:"state_column,omitzero"`
	// Superseded rows have a later row with the same id.
	Superseded int64 `json:"superseded"`
	// Unchanged tickets came from an earlier run of the same row.
	Unchanged int64 `json:"unchanged"`
}

// LineProblem is why a row was left out.
type LineProblem struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// SkippedLine is a line that was left out as a title or an odd row, and the start of its text.
type SkippedLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}
