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
	isLock bool // holds never overlap, and nothing is stored
	rises  bool // a later call gets a higher value
	waits  bool // it has a line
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
}

// absence is a time in which one historian was out of touch while the others were not.
type absence struct {
	historian string
	from, to  int64
	// stopped is set if its clock ran on without it, so that it could not know that a lease had ended.
	stopped bool
}

type excuses []absence

func (all excuses) cover(op operation, onlyIfStopped bool) bool {
	return slices.ContainsFunc(all, func(a absence) bool {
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
		switch {
		case op.outcome == acknowledged:
			ops = append(ops, op)
		case op.outcome == internal:
			c.report(op, "ended as internal")
		case names[op.name]:
			c.report(op, "was refused and took effect")
		}
	}
	c.checkValues(ops, stored)
	c.checkOrder(ops)
	return c.found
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
		if !rules.isLock && (op.value > int64(len(stored)) || stored[op.value-1] != op.name) {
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
		"a took effect twice": {stored: []string{"a", "", "", "a"}},
	} {
		assert.Equal(t, []string{want}, checkOperations(c.ops, c.stored, nil))
	}
	assert.Empty(t, checkOperations(passed, nil, excuses{{historian: "1", from: 15, to: 25}}))
	assert.NotEmpty(t, checkOperations(passed, nil, excuses{{historian: "0", from: 15, to: 25}}))
}
