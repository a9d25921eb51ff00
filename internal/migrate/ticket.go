package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Tickets, queues, their indexes and their receipts are the same in formats 1 to 3.
var ticketPlan = plan{
	passes: []pass{{hash: "main", convert: eachRecord(convertCore)}},
	meta:   convertSequence,
}

// Positions in a sequence's record. Format 1 ends before sequenceExtended, and format 2 may.
const (
	sequenceSpec     = 1
	sequenceGaps     = 8
	sequenceExtended = 11
	sequenceLength   = 16
)

// convertSequence writes out the counters and settings that were left out while they were zero.
func convertSequence(old fields) fields {
	if len(old) < sequenceGaps {
		return old
	}
	sequence := slices.Clone(old[:sequenceGaps])
	for position := sequenceGaps; position < sequenceLength; position++ {
		if position != sequenceExtended {
			sequence = append(sequence, cmp.Or(old.at(position), "0"))
		}
	}
	// The settings that it was created with are the start and the attempts, and then the width and two backoffs.
	if strings.Count(sequence[sequenceSpec], codec.ListSeparator) == 1 {
		sequence[sequenceSpec] += strings.Repeat(codec.ListSeparator+"0", 3)
	}
	return sequence
}
