package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const scarceStock = 150

var historyStock = map[string]int64{"plenty": 1e9, "scarce": scarceStock, "line": 1e9, "redeem": 1e9, mixed: 4}

// history is several processes using locks, coupons and tickets, and all that they were told.
type history struct {
	*deployment
	config store.Config
	// command prepares the historian that is to be the nth of the actors.
	command     func(n int, name string) *exec.Cmd
	actors, all []*apitest.Process
	excuses     excuses
	auditor     *auditor
}

// newHistory begins a history in which every store has the default settings.
func newHistory(d *deployment) *history { return newHistoryWith(d, store.Config{}) }

func newHistoryWithAcksOff(d *deployment) *history {
	return newHistoryWith(d, store.Config{MaxReplicas: store.NoReplicas})
}

func newHistoryWith(d *deployment, config store.Config) *history {
	env := append(actorEnv(d.url, 0, "historian"), "ACTOR_MAX_REPLICAS="+strconv.Itoa(config.MaxReplicas))
	// A store that is given a client must do without the Sentinels' addresses, which one that opens a URL has.
	if *soak > 0 && randomFor(d.t).IntN(3) == 0 {
		d.t.Log("the historians bring their own go-redis clients")
	} else {
		env = append(env, "ACTOR_OPENS_URL=true")
	}
	h := &history{deployment: d, config: config}
	h.command = func(_ int, name string) *exec.Cmd { return apitest.Command(env, os.Args[0], name) }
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
	return librariesOn(redistest.Open(h.t, h.url, h.config), 0)
}

func (h *history) newActor(n int) *apitest.Process {
	command := h.command(n, strconv.Itoa(len(h.all)))
	command.Args = append(command.Args, strconv.Itoa(pace()))
	if *soak > 0 {
		command.Env = append(command.Env, "GOMAXPROCS=1") // idle threads would spin
	}
	actor := apitest.Start(h.t, command)
	keepOutputOnFailure(h.t, actor, fmt.Sprint("historian-", len(h.all)))
	h.all = append(h.all, actor)
	return actor
}

// keepOutputOnFailure leaves what a process printed among the test's artifacts, which go test keeps with -artifacts.
func keepOutputOnFailure(t testing.TB, process *apitest.Process, name string) {
	t.Cleanup(func() {
		if t.Failed() {
			check(os.WriteFile(filepath.Join(t.ArtifactDir(), name+".log"), []byte(process.Output()), 0o600))
		}
	})
}

// absent notes that the nth actor has been out of touch until now.
func (h *history) absent(n int, from int64, stopped bool) {
	name := strconv.Itoa(slices.Index(h.all, h.actors[n]))
	h.excuses.absences = append(h.excuses.absences, absence{historian: name, from: from, to: now(), stopped: stopped})
}

// outputLengths marks how far each actor has come.
func (h *history) outputLengths() (lengths []int) {
	for _, actor := range h.actors {
		lengths = append(lengths, len(actor.Output()))
	}
	return lengths
}

// awaitFromEach waits until every process has had an outcome five times since a mark, for each of the kinds.
func (h *history) awaitFromEach(from []int, outcome string, kinds ...string) {
	h.t.Helper()
	for n, actor := range h.actors {
		for _, kind := range kinds {
			h.await(kind+" to be "+outcome, func() bool {
				output := actor.OutputFrom(from[n])
				if outcome == acknowledged && strings.Contains(output, rewound+" "+kind+" ") {
					h.conclude()
					h.t.Fatal(kind, "has stopped, as Redis has lost acknowledged writes")
				}
				return strings.Count(output, outcome+" "+kind+" ") >= 5
			})
		}
	}
}

// awaitProgress waits until every process has been served again, and every kind of call has.
func (h *history) awaitProgress() {
	h.t.Helper()
	from := h.outputLengths()
	h.awaitFromEach(from, acknowledged, "lock", "nested", "plenty", "line", "ticket", "claim")
	// These take several steps each, so one from any process will do.
	for _, kind := range append([]string{mixed}, feedKinds...) {
		h.await("service to resume for "+kind, func() bool {
			for n, actor := range h.actors {
				if strings.Contains(actor.OutputFrom(from[n]), acknowledged+" "+kind+" ") {
					return true
				}
			}
			return false
		})
	}
}

// awaitStop waits for what must follow a loss: every process is refused coupons and tickets, and is served locks.
func (h *history) awaitStop() {
	h.t.Helper()
	from := h.outputLengths()
	h.awaitFromEach(from, rewound, "plenty", "line", "ticket")
	h.awaitFromEach(from, acknowledged, "lock", "nested")
}

// logLine matches what the library logs. Any other line that is not an operation, such as a panic, fails the test.
var logLine = regexp.MustCompile(`^\d{4}/\d\d/\d\d `)

// end kills the actors, and returns what they printed, by kind.
func (h *history) end() map[string][]operation {
	byKind := map[string][]operation{}
	for _, actor := range h.all {
		actor.Kill()
	}
	for _, actor := range h.all {
		for line := range strings.Lines(actor.Output()) {
			if logLine.MatchString(line) {
				continue
			}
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
		found = append(found, h.problemsIn(must(l.coupons.Audit(ctx, id)))...)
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
	return stored, append(found, h.problemsIn(must(l.tickets.Audit(ctx, "s")))...)
}

// problemsIn requires that an audit tells of a loss if there was one, and of nothing else.
func (h *history) problemsIn(audit model.Audit) []string {
	switch {
	case h.excuses.loss == loss{}:
		return audit.Problems
	case audit.Loss == nil:
		return append(audit.Problems, "an audit did not tell of the loss")
	default:
		return audit.Problems[1:] // the first is the loss
	}
}

// conclude ends the history, and fails the test if it has violations.
func (h *history) conclude() {
	if found := h.violations(); len(found) > 0 {
		h.t.Errorf("%d violations, which begin:\n%s", len(found), strings.Join(found[:min(len(found), 40)], "\n"))
	}
}

// violations ends the history and checks it against what is stored.
func (h *history) violations() []string {
	byKind := h.end()
	stored, found := h.readStored()
	found = append(found, h.auditor.end()...)
	found = append(found, h.checkMixed(byKind)...)
	for kind, ops := range byKind {
		totals.addCalls(len(ops))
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
