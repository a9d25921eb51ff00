package integration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// rules says what is promised of a kind of operation.
type rules struct {
	isLock   bool // holds never overlap, and nothing is stored
	rises    bool // a later call gets a higher value
	waits    bool // it has a line
	isAdmins bool // it is an admin's write, which a rewind does not stop
}

var rulesByKind = map[string]rules{
	"lock":   {isLock: true, rises: true, waits: true},
	"nested": {isLock: true, rises: true, waits: true},
	"line":   {rises: true, waits: true},
	"claim":  {waits: true},
	"plenty": {rises: true},
	"scarce": {rises: true},
	"ticket": {rises: true},
	mixed:    {rises: true},
	"topup":  {isAdmins: true},
}

// absence is a time in which one historian was out of touch while the others were not.
type absence struct {
	historian string
	from, to  int64
	// stopped is set if its clock ran on without it, so that it could not know that a lease had ended.
	stopped bool
}

// loss is the writes that a stale snapshot took away. The zero value is none.
type loss struct {
	// The files were copied between from and copied. Redis was killed at to, and came back with the copy.
	from, copied, to int64
}

// straddles reports whether an operation may be in the copy in whole, in part or not at all.
func (l loss) straddles(op operation) bool { return op.called < l.copied && op.returned > l.from }

// precedes reports whether an operation began too late to be in the copy. Nothing of it may be stored: if it
// came before the kill it was lost, and after that Redis must take no write.
func (l loss) precedes(op operation) bool { return l != loss{} && op.called >= l.copied }

// hadHappened reports whether Redis had lost writes by the time that an operation returned.
func (l loss) hadHappened(op operation) bool { return l != loss{} && op.returned > l.to }

// excuses is what the checker is told about the faults.
type excuses struct {
	absences []absence
	loss     loss
}

func (all excuses) cover(op operation, onlyIfStopped bool) bool {
	return slices.ContainsFunc(all.absences, func(a absence) bool {
		during := op.called < a.to && max(op.returned, op.end) > a.from
		return during && strings.HasPrefix(op.name, a.historian+"-") && (a.stopped || !onlyIfStopped)
	})
}

// checker checks the operations of one kind.
type checker struct {
	excuses excuses
	found   []string
}

func (c *checker) report(op operation, what string) {
	c.found = append(c.found, fmt.Sprintf("%s %d %s (%s)", op.kind, op.value, what, op.name))
}

// checkOperations takes the name that each value is stored under, which may be empty.
func checkOperations(all []operation, stored []string, e excuses) []string {
	c := &checker{excuses: e}
	names := map[string]bool{}
	for _, name := range stored {
		if name != "" && names[name] {
			c.found = append(c.found, name+" took effect twice")
		}
		names[name] = true
	}
	var ops []operation
	for _, op := range all {
		c.checkOutcome(op, names[op.name])
		if op.outcome == acknowledged {
			ops = append(ops, op)
		}
	}
	c.checkValues(ops, stored)
	c.checkOrder(ops)
	return c.found
}

// checkOutcome checks what holds for every kind of operation.
func (c *checker) checkOutcome(op operation, tookEffect bool) {
	lost := c.excuses.loss
	rules := rulesByKind[op.kind]
	mustStop := !rules.isLock && !rules.isAdmins
	switch {
	case op.outcome == internal:
		c.report(op, "ended as internal")
	case op.outcome == rewound && (!mustStop || !lost.hadHappened(op)):
		c.report(op, "was told of a rewind for no reason")
	case mustStop && lost.precedes(op) && tookEffect:
		c.report(op, "took effect after a rewind")
	case mustStop && lost.precedes(op) && op.called > lost.to && op.outcome == acknowledged:
		c.report(op, "was acknowledged after a rewind")
	case op.outcome == refused && tookEffect && !lost.straddles(op):
		c.report(op, "was refused and took effect")
	}
}

// mustBeStored reports whether an acknowledged operation has no excuse for being missing.
func (c *checker) mustBeStored(op operation) bool {
	lost := c.excuses.loss
	return op.returned <= lost.from || op.called > lost.to
}

func (c *checker) checkValues(ops []operation, stored []string) {
	slices.SortStableFunc(ops, func(a, b operation) int { return cmp.Compare(a.value, b.value) })
	var latestCall, heldUntil int64
	for n, op := range ops {
		rules := rulesByKind[op.kind]
		if n > 0 && ops[n-1].value == op.value {
			c.report(op, "was given twice")
		}
		if rules.rises && op.returned < latestCall {
			c.report(op, "was given before a lower one was asked for")
		}
		latestCall = max(latestCall, op.called)
		isStored := op.value <= int64(len(stored)) && stored[op.value-1] == op.name
		if !rules.isLock && !isStored && c.mustBeStored(op) {
			c.report(op, "was acknowledged and then lost")
		}
		// Only its token protects a stopped process.
		if rules.isLock && !c.excuses.cover(op, true) {
			if op.returned < heldUntil {
				c.report(op, "had two holders")
			}
			heldUntil = op.end
		}
	}
}

// checkOrder reports each waiter that was served after a call which began when it already had its place.
func (c *checker) checkOrder(ops []operation) {
	// Of those with the same turn, nobody was passed by another.
	slices.SortFunc(ops, func(a, b operation) int {
		return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.called, b.called))
	})
	var latest operation
	for _, op := range ops {
		if op.queued != 0 && op.queued < latest.called && !c.excuses.cover(op, false) {
			c.report(op, "was passed by "+latest.name)
		}
		if op.called > latest.called {
			latest = op
		}
	}
}

func TestTheCheckerCatchesEachKindOfViolation(t *testing.T) {
	served := func(kind, name string, value, called, queued, returned, end int64) operation {
		return operation{acknowledged, kind, name, value, value, called, queued, returned, end}
	}
	passed := []operation{served("lock", "0-late", 1, 20, 0, 21, 22), served("lock", "1-early", 2, 10, 11, 30, 31)}
	for want, c := range map[string]struct {
		ops    []operation
		stored []string
	}{
		"lock 2 had two holders (b)": {
			ops: []operation{served("lock", "a", 1, 10, 0, 11, 15), served("lock", "b", 2, 12, 0, 14, 16)},
		},
		"plenty 2 was given before a lower one was asked for (b)": {
			[]operation{served("plenty", "a", 1, 10, 0, 11, 0), served("plenty", "b", 2, 1, 0, 2, 0)},
			[]string{"a", "b"},
		},
		"lock 2 was passed by 0-late (1-early)": {ops: passed},
		"line 0 was refused and took effect (a)": {
			[]operation{{outcome: refused, kind: "line", name: "a"}}, []string{"a"},
		},
		"claim 0 ended as internal (a)": {ops: []operation{{outcome: internal, kind: "claim", name: "a"}}},
		"redeem 1 was acknowledged and then lost (a)": {
			[]operation{served("redeem", "a", 1, 1, 0, 2, 0)}, []string{"b"},
		},
		"ticket 0 was told of a rewind for no reason (a)": {
			ops: []operation{{outcome: rewound, kind: "ticket", name: "a"}},
		},
		"a took effect twice": {stored: []string{"a", "", "", "a"}},
	} {
		assert.Equal(t, []string{want}, checkOperations(c.ops, c.stored, excuses{}))
	}
	assert.Empty(t, checkOperations(passed, nil, excuses{absences: []absence{{historian: "1", from: 15, to: 25}}}))
	assert.NotEmpty(t, checkOperations(passed, nil, excuses{absences: []absence{{historian: "0", from: 15, to: 25}}}))
}

func TestAStaleSnapshotExcusesOnlyTheLossOfWhatItLacks(t *testing.T) {
	e := excuses{loss: loss{from: 10, copied: 12, to: 20}}
	ticket := func(outcome, name string, value, called, returned int64) operation {
		return operation{outcome: outcome, kind: "ticket", name: name, value: value, called: called, returned: returned}
	}
	refusal := ticket(rewound, "a", 0, 21, 22)
	kept, lost := ticket(acknowledged, "kept", 1, 1, 2), ticket(acknowledged, "lost", 2, 14, 15)
	assert.Empty(t, checkOperations([]operation{kept, lost, refusal}, []string{"kept"}, e))
	for want, c := range map[string]struct {
		last   operation
		stored []string
	}{
		"ticket 1 was acknowledged and then lost (kept)":  {refusal, nil},
		"ticket 2 was given twice (a)":                    {ticket(acknowledged, "a", 2, 11, 22), []string{"kept"}},
		"ticket 3 was acknowledged after a rewind (a)":    {ticket(acknowledged, "a", 3, 21, 22), []string{"kept"}},
		"ticket 0 took effect after a rewind (a)":         {refusal, []string{"kept", "a"}},
		"ticket 0 was told of a rewind for no reason (a)": {ticket(rewound, "a", 0, 16, 17), []string{"kept"}},
	} {
		assert.Contains(t, checkOperations([]operation{kept, lost, c.last}, c.stored, e), want)
	}
}
