package migrate

import (
	"slices"
	"strings"
)

var lockPlan = plan{
	passes: []pass{{hash: "main", growth: 16, convert: eachRecord(convertLockMain)}},
	meta:   unchanged,
}

// The fields of a key's record. In format 2, one that is or was shared goes on with the word 'sharing' and three more.
const (
	keyToken = iota
	keyWaiting
	keyHolders
	keyTail
	keyUsed
	keyCapacity
	keyLimit
)

// A lease's record has nine fields. In format 2, one that is not plain goes on with the word 'terms' and five more.
const (
	leaseTail      = 9
	leaseWithTerms = leaseTail + 6
)

func convertLockMain(p *page, r record) {
	old := fieldsOf(r.value)
	switch {
	case strings.HasPrefix(r.field, "k") && len(old) == keyLimit+1 && old[keyTail] == "sharing":
		convertSharedKey(p, r.field, old)
	case strings.HasPrefix(r.field, "l") && len(old) == leaseWithTerms && old[leaseTail] == "terms":
		// What a re-entry asked for was not stored, so those two lists are empty.
		p.put(r.field, slices.Concat(old[:leaseTail], old[leaseTail+1:], fields{"", ""}).String())
	default:
		p.put(r.field, r.value)
	}
}

func convertSharedKey(p *page, field string, old fields) {
	plain := old[:keyTail]
	switch {
	case old[keyUsed] != "0":
		// All its shares came with one limit, so the two lists of higher limits are empty.
		p.put(field, slices.Concat(plain, fields{old[keyUsed], old[keyCapacity], "", ""}).String())
	case old[keyHolders] != "" || old[keyWaiting] != "0":
		p.put(field, plain.String())
	}
}
