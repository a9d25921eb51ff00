package integration

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const scarceStock = 150

var historyStock = map[string]int64{"plenty": 1e9, "scarce": scarceStock, "line": 1e9, "redeem": 1e9, mixed: 4}

// history is several processes using locks, coupons and tickets, and all that they were told.
type history struct {
	*deployment
	replicas int
	// command prepares the historian that is to be the nth of the actors.
	command     func(n int, name string) *exec.Cmd
	actors, all []*apitest.Process
	excuses     excuses
	auditor     *auditor
}

func newHistory(d *deployment, replicas int) *history {
	h := &history{deployment: d, replicas: replicas, command: func(_ int, name string) *exec.Cmd {
		return apitest.Command(actorEnv(d.url, replicas, "historian"), os.Args[0], name)
	}}
	h.begin()
	return h
}

func (h *history) begin() {
	l := h.library()
	for id, stock := range historyStock {
		_, _, err := l.coupons.CreateCampaign(h.t.Context(), id, coupon.CampaignSpec{Stock: stock})
		require.NoError(h.t, err)
	}
	_, _, err := l.tickets.CreateSequence(h.t.Context(), "s", ticket.SequenceSpec{})
	require.NoError(h.t, err)
	h.actors = []*apitest.Process{h.newActor(0), h.newActor(1), h.newActor(2)}
	h.auditor = startAuditor(h.t, l.coupons, mixed)
	h.awaitProgress()
}

func (h *history) library() libraries {
	return librariesOn(redistest.Open(h.t, h.url, store.Config{Replicas: h.replicas}), 0)
}

func (h *history) newActor(n int) *apitest.Process {
	h.all = append(h.all, apitest.Start(h.t, h.command(n, strconv.Itoa(len(h.all)))))
	return h.all[len(h.all)-1]
}

// absent notes that the nth actor has been out of touch until now.
func (h *history) absent(n int, from int64, stopped bool) {
	name := strconv.Itoa(slices.Index(h.all, h.actors[n]))
	h.excuses = append(h.excuses, absence{historian: name, from: from, to: now(), stopped: stopped})
}

// awaitProgress waits until every process has been served again, and every kind of call has.
func (h *history) awaitProgress() {
	h.t.Helper()
	var from []int
	for _, actor := range h.actors {
		from = append(from, len(actor.Output()))
	}
	for n, actor := range h.actors {
		for _, kind := range []string{"lock", "nested", "plenty", "line", "ticket", "claim"} {
			redistest.Eventually(h.t, "service to resume for "+kind, func() bool {
				time.Sleep(10 * time.Millisecond)
				return strings.Count(actor.OutputFrom(from[n]), acknowledged+" "+kind+" ") >= 5
			})
		}
	}
	// These take several steps each, so one from any process will do.
	for _, kind := range append([]string{mixed}, feedKinds...) {
		redistest.Eventually(h.t, "service to resume for "+kind, func() bool {
			for n, actor := range h.actors {
				if strings.Contains(actor.OutputFrom(from[n]), acknowledged+" "+kind+" ") {
					return true
				}
			}
			time.Sleep(10 * time.Millisecond)
			return false
		})
	}
}

// end kills the actors, and returns what they printed, by kind.
func (h *history) end() map[string][]operation {
	byKind := map[string][]operation{}
	for _, actor := range h.all {
		actor.Kill()
	}
	for _, actor := range h.all {
		for line := range strings.Lines(actor.Output()) {
			op, err := parseOperation(line)
			require.NoError(h.t, err, line)
			byKind[op.kind] = append(byKind[op.kind], op)
		}
	}
	return byKind
}

// readStored returns, for each kind, the name that each value is stored under; and what is wrong with the data itself.
func (h *history) readStored() (stored map[string][]string, found []string) {
	ctx, l := h.t.Context(), h.library()
	stored = map[string][]string{}
	note := func(kind, name string, value int64) {
		stored[kind] = append(stored[kind], name)
		if value != int64(len(stored[kind])) {
			found = append(found, fmt.Sprintf("%s %d is skipped", kind, len(stored[kind])))
		}
	}
	wasIssued := map[string]bool{}
	for _, event := range readFeed(h.t, l.coupons) {
		if event.Type == coupon.EventCouponIssued {
			wasIssued[event.Coupon.Code] = true
		}
	}
	for id := range historyStock {
		found = append(found, must(l.coupons.Audit(ctx, id)).Problems...)
		for _, c := range collect(h.t, pager.Walk(func(cursor string) ([]coupon.Coupon, string, error) {
			page, err := l.coupons.Coupons(ctx, coupon.Query{Campaign: id, Cursor: cursor})
			return page.Items, page.Next, err
		})) {
			switch {
			case id == "redeem":
				note(id, c.Order, c.Rank)
			case c.State == coupon.Revoked && c.Restocked && c.LimitRestored && !wasIssued[c.Code]:
				h.t.Logf("%s was declined after an outage had held its grant up, and left only its rank", c.User)
				note(id, "", c.Rank)
			default:
				note(id, c.User, c.Rank)
			}
		}
	}
	for _, each := range collect(h.t, pager.Walk(func(cursor string) ([]ticket.Ticket, string, error) {
		page, err := l.tickets.Tickets(ctx, ticket.Query{Sequence: "s", Cursor: cursor})
		return page.Items, page.Next, err
	})) {
		note("ticket", each.Parent, each.Number)
		note("claim", strings.Trim(string(each.Result), `"`), each.Number)
	}
	if len(stored["scarce"]) > scarceStock {
		found = append(found, "oversold")
	}
	return stored, append(found, must(l.tickets.Audit(ctx, "s")).Problems...)
}

// violations ends the history and checks it against what is stored.
func (h *history) violations() []string {
	byKind := h.end()
	stored, found := h.readStored()
	found = append(found, h.auditor.end()...)
	found = append(found, h.checkMixed(byKind)...)
	for kind, ops := range byKind {
		counts, queued := map[string]int{}, 0
		for _, op := range ops {
			counts[op.outcome]++
			if op.queued != 0 {
				queued++
			}
		}
		h.t.Logf("%s: %v, of which %d had to wait", kind, counts, queued)
		if rulesByKind[kind].waits && queued < 20 {
			found = append(found, kind+" had too few waiters to say anything about their order")
		}
		if !slices.Contains(feedKinds, kind) {
			found = append(found, checkOperations(ops, stored[kind], h.excuses)...)
		}
	}
	return found
}
