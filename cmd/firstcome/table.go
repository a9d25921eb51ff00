//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const columnGap = 2

// table lines up cells by their width on a terminal, where a Korean letter takes two columns.
// text/tabwriter counts characters instead.
type table struct{ lines [][]string }

// add takes lines whose cells have tabs between them.
func (t *table) add(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		t.lines = append(t.lines, strings.Split(line, "\t"))
	}
}

// flush prints what has been added. A line with no tab ends the stretch that is lined up together.
func (t *table) flush() error {
	var text strings.Builder
	for len(t.lines) > 0 {
		end := slices.IndexFunc(t.lines, func(cells []string) bool { return len(cells) == 1 }) + 1
		if end == 0 {
			end = len(t.lines)
		}
		lineUp(&text, t.lines[:end])
		t.lines = t.lines[end:]
	}
	_, err := fmt.Print(text.String())
	return err
}

func lineUp(text *strings.Builder, lines [][]string) {
	var widths []int
	for _, cells := range lines {
		for column, cell := range cells[:len(cells)-1] {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], uniseg.StringWidth(cell))
		}
	}
	for _, cells := range lines {
		last := len(cells) - 1
		for column, cell := range cells[:last] {
			text.WriteString(cell + strings.Repeat(" ", widths[column]-uniseg.StringWidth(cell)+columnGap))
		}
		text.WriteString(cells[last] + "\n")
	}
}
