package table

import "strings"

// A spreadsheet runs a cell as a formula if it starts with one of these. An apostrophe before it keeps it text.
const formulaSigns = "=+-@＝＋－＠"

// spreadsheetDelimiters are those that a spreadsheet chooses among, by its user's locale rather than by the file.
const spreadsheetDelimiters = ",;\t"

// spreadsheetOpens also holds for a file of one column, which has no delimiter.
func spreadsheetOpens(delimiter string) bool {
	return delimiter == "" || strings.ContainsAny(delimiter, spreadsheetDelimiters)
}

// couldBeFormula also holds for text that is already behind apostrophes, so
// that adding one more is always undone exactly by Unguard.
func couldBeFormula(cell string) bool {
	return strings.IndexAny(strings.TrimLeft(cell, "' "), formulaSigns+"\t\r") == 0
}

// couldBeSplitOff is couldBeFormula for what follows a break. Quotes there would be read as those of a cell.
func couldBeSplitOff(rest string) bool {
	rest = strings.TrimLeft(rest, `' "`)
	return strings.IndexAny(rest[:min(len(rest), len("＝"))], formulaSigns) == 0
}

// breaksIn returns the characters within a cell at which a spreadsheet could start another. It does so if it
// splits at another delimiter than the file's, as it then finds the cell's quotes in mid-text and ignores them.
func breaksIn(delimiter string) string {
	switch delimiter {
	case ";":
		return ",\t\r\n"
	case "\t":
		return ",;\r\n"
	}
	return ";\t\r\n"
}

// afterBreaks replaces each stretch of a cell that follows a break.
func afterBreaks(cell, delimiter string, change func(stretch string) string) string {
	breaks := breaksIn(delimiter)
	at := strings.IndexAny(cell, breaks)
	if at < 0 {
		return cell
	}
	var changed strings.Builder
	changed.WriteString(cell[:at])
	for rest := cell[at:]; rest != ""; {
		changed.WriteByte(rest[0])
		rest = rest[1:]
		end := strings.IndexAny(rest, breaks)
		if end < 0 {
			end = len(rest)
		}
		changed.WriteString(change(rest[:end]))
		rest = rest[end:]
	}
	return changed.String()
}

// guard puts an apostrophe wherever a spreadsheet could find the start of a formula.
func guard(cell, delimiter string) string {
	if couldBeFormula(cell) {
		cell = "'" + cell
	}
	return afterBreaks(cell, delimiter, func(stretch string) string {
		if couldBeSplitOff(stretch) {
			return "'" + stretch
		}
		return stretch
	})
}

// Unguard undoes the ways in which text is kept from a spreadsheet's interpretation.
func Unguard(cell, delimiter string) string {
	if !spreadsheetOpens(delimiter) {
		return cell
	}
	if len(cell) >= 3 && strings.HasPrefix(cell, `="`) && strings.IndexByte(cell[2:], '"') == len(cell)-3 {
		return cell[2 : len(cell)-1]
	}
	if !strings.Contains(cell, "'") {
		return cell
	}
	if couldBeFormula(cell) {
		cell = strings.TrimPrefix(cell, "'")
	}
	return afterBreaks(cell, delimiter, func(stretch string) string {
		if couldBeSplitOff(stretch) {
			return strings.TrimPrefix(stretch, "'")
		}
		return stretch
	})
}
