package migrate

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
)

var lockPlan = plan{
	passes: []pass{
		{hash: "main", growth: 16, convert: convertLockMain},
		{hash: bundles, convert: eachRecord(dropBundle)},
	},
	meta: unchanged,
}

// bundles is a hash that only exists aside. The bundles of format 2 wait there until their leases are converted.
const bundles = "bundles"

func dropBundle(p *page, r record) { p.add("ZREM", p.scope.key("timers"), r.field) }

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
	leaseMarks     = 3
	leaseDeadline  = 8
	leaseTail      = 9
	leaseWithTerms = leaseTail + 6
)

func convertLockMain(ctx context.Context, p *page) error {
	bundleRecords, err := readBundles(ctx, p)
	if err != nil {
		return err
	}
	for _, r := range p.records {
		old := fieldsOf(r.value)
		switch {
		case strings.HasPrefix(r.field, "B"):
			p.add("HSET", p.scope.aside(bundles), r.field, r.value)
		case strings.HasPrefix(r.field, "k") && len(old) == keyLimit+1 && old[keyTail] == "sharing":
			convertSharedKey(p, r.field, old)
		case strings.HasPrefix(r.field, "l") && len(old) >= leaseTail:
			convertLease(p, r.field, old, bundleRecords)
		default:
			convertCore(p, r)
		}
	}
	return nil
}

var bundleMark = regexp.MustCompile(`b[A-Z0-9]+`)

// bundleOf returns the field of a lease's bundle, or "".
func bundleOf(lease fields) string {
	mark := bundleMark.FindString(lease.at(leaseMarks))
	if mark == "" {
		return ""
	}
	return "B" + mark[1:]
}

// readBundles returns the records of the bundles that a page's leases are in, by their fields.
func readBundles(ctx context.Context, p *page) (map[string]string, error) {
	var wanted []string
	for _, r := range p.records {
		if bundle := bundleOf(fieldsOf(r.value)); strings.HasPrefix(r.field, "l") && bundle != "" {
			wanted = append(wanted, bundle)
		}
	}
	found, err := p.lookUp(ctx, p.scope.aside("main"), wanted)
	if err != nil {
		return nil, err
	}
	moved, err := p.lookUp(ctx, p.scope.aside(bundles), wanted)
	maps.Copy(found, moved)
	return found, err
}

func convertLease(p *page, field string, lease fields, bundleRecords map[string]string) {
	// The process that renewed the bundle has stopped, so each lease keeps the time that the bundle had left.
	if bundle := bundleOf(lease); bundle != "" {
		lease[leaseMarks] = bundleMark.ReplaceAllString(lease[leaseMarks], "")
		lease[leaseDeadline] = bundledDeadline(lease[leaseDeadline], bundleRecords[bundle])
		score := codec.Int(codec.ParseInt(lease[leaseDeadline])) // Redis would refuse a damaged one
		p.add("ZADD", p.scope.key("deadlines"), score, field[1:])
	}
	if len(lease) == leaseWithTerms && lease[leaseTail] == "terms" {
		// What a re-entry asked for was not stored, so those two lists are empty.
		lease = slices.Concat(lease[:leaseTail], lease[leaseTail+1:], fields{"", ""})
	}
	p.put(field, lease.String())
}

// bundledDeadline returns when a lease in a bundle lapses. The bundle's record is "" if the bundle has lapsed.
func bundledDeadline(own, bundle string) string {
	if bundle == "" {
		return "1"
	}
	deadline := fieldsOf(bundle)[0]
	isDamaged := codec.ParseInt(deadline) == 0
	if isDamaged || codec.ParseInt(own) < codec.ParseInt(deadline) {
		return own
	}
	return deadline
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
