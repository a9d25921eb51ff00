package integration

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// Each kind of line is on a key, campaign or sequence of the same name.
var lineKinds = []string{"key", "issue", "with", "hold", "claim"}

// turnTime is how long a caller keeps what it was given, so that a line is still moving when the outage comes.
const turnTime = 5 * time.Millisecond

// libraries are the three libraries on one store.
type libraries struct {
	locks   *lock.Locker
	coupons *coupon.Issuer
	tickets *ticket.Issuer
}

func librariesOn(st *store.Store, ttl time.Duration) libraries {
	return libraries{
		must(lock.New(st, lock.Config{TTL: ttl})),
		must(coupon.New(st, coupon.Config{TTL: ttl})),
		must(ticket.New(st, ticket.Config{TTL: ttl})),
	}
}

// persist repeats a call that is safe to repeat, for as long as Redis is out of reach.
func persist(call func() error) error {
	for {
		err := call()
		if !errors.Is(err, store.ErrUnavailable) && !errors.Is(err, store.ErrOutcomeUnknown) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// takeTurn waits once in a line, and tells served its token, rank or number.
func (l libraries) takeTurn(ctx context.Context, kind, user string, served func(int64)) error {
	request := coupon.Request{User: user, Campaigns: []string{kind}}
	switch kind {
	case "key":
		return l.locks.Do(ctx, []string{kind}, func(_ context.Context, lease *lock.Lease) error {
			served(lease.Token(kind))
			time.Sleep(turnTime)
			return nil
		})
	case "issue":
		grant, err := l.coupons.Issue(ctx, request)
		if err == nil {
			served(grant.Coupons[0].Rank)
		}
		return err
	case "with":
		_, err := l.coupons.IssueWith(ctx, request, func(_ context.Context, grant coupon.Grant) error {
			served(grant.Coupons[0].Rank)
			time.Sleep(turnTime)
			return nil
		})
		return err
	case "hold":
		hold, err := l.coupons.Lock(ctx, coupon.LockRequest{Campaign: kind})
		if err != nil {
			return err
		}
		served(hold.Token)
		time.Sleep(turnTime)
		return persist(func() error { return l.coupons.Release(ctx, hold.ID) })
	}
	claim, _, err := l.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: kind, TTL: time.Hour, Wait: time.Hour})
	if err == nil {
		served(claim.Ticket.Number)
	}
	return err
}

func init() {
	// For each number that it reads, a caller of that number joins each kind of line.
	roles["liner"] = func(a *actor) {
		l := librariesOn(a.store, 0)
		for numbers := bufio.NewScanner(os.Stdin); numbers.Scan(); {
			for _, kind := range lineKinds {
				go l.announceTurn(a.ctx, kind, numbers.Text())
			}
		}
	}
}

func (l libraries) announceTurn(ctx context.Context, kind, caller string) {
	var once sync.Once
	ctx = store.WithPosition(ctx, func(position int64) {
		once.Do(func() { fmt.Println("queued", kind, caller, position) })
	})
	wasServed := false
	err := l.takeTurn(ctx, kind, caller, func(value int64) {
		wasServed = true
		fmt.Println("served", kind, caller, value)
	})
	// An outage may well take away what a caller has been given. It must not end a wait.
	if !wasServed {
		fmt.Println("failed", kind, caller, err)
	}
}

// lineup is callers in each kind of line, dealt in turn to two processes.
type lineup struct {
	libraries
	t       *testing.T
	callers int
	liners  [2]*apitest.Process
	// open has the function that frees each blocked line.
	open    map[string]func() error
	created int
}

func newLineup(t *testing.T, url string, replicas, callers int) *lineup {
	st := redistest.Open(t, url, store.Config{Replicas: replicas})
	l := &lineup{libraries: librariesOn(st, time.Hour), t: t, callers: callers}
	l.block()
	var inputs [2]io.Writer
	for n := range l.liners {
		cmd := apitest.Command(actorEnv(url, replicas, "liner"), os.Args[0])
		inputs[n] = must(cmd.StdinPipe())
		l.liners[n] = apitest.Start(t, cmd)
	}
	for caller := range callers {
		must(fmt.Fprintln(inputs[caller%2], caller))
		for _, kind := range lineKinds {
			l.liners[caller%2].Await(fmt.Sprintln("queued", kind, caller, caller+1))
		}
	}
	return l
}

func (l *lineup) block() {
	ctx := l.t.Context()
	held, err := l.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"key"}})
	require.NoError(l.t, err)
	l.open = map[string]func() error{"key": func() error { return l.locks.Release(ctx, held.ID) }}
	for _, id := range []string{"issue", "with", "hold"} {
		_, _, err := l.coupons.CreateCampaign(ctx, id, coupon.CampaignSpec{Stock: int64(l.callers)})
		require.NoError(l.t, err)
		hold, err := l.coupons.Lock(ctx, coupon.LockRequest{Campaign: id})
		require.NoError(l.t, err)
		l.open[id] = func() error { return l.coupons.Release(ctx, hold.ID) }
	}
	_, _, err = l.tickets.CreateSequence(ctx, "claim", ticket.SequenceSpec{})
	require.NoError(l.t, err)
}

// closeCampaigns would turn away any waiter that was judged again.
func (l *lineup) closeCampaigns() {
	for _, id := range []string{"issue", "with"} {
		pause := coupon.UpdateRequest{Campaign: id}
		pause.Paused = new(true)
		_, err := l.coupons.UpdateCampaign(l.t.Context(), pause)
		require.NoError(l.t, err)
	}
}

func (l *lineup) free(kinds ...string) {
	for _, kind := range kinds {
		require.NoError(l.t, persist(l.open[kind]))
	}
}

func (l *lineup) createTicketsUpTo(total int) {
	for ; l.created < total; l.created++ {
		require.NoError(l.t, persist(func() error {
			request := ticket.CreateRequest{Sequence: "claim", IdempotencyKey: fmt.Sprint(l.created)}
			_, err := l.tickets.Create(l.t.Context(), request)
			return err
		}))
	}
}

func (l *lineup) output() string { return l.liners[0].Output() + l.liners[1].Output() }

func (l *lineup) awaitServed(kind string, callers int) {
	redistest.Eventually(l.t, "the line for "+kind, func() bool {
		output := l.output()
		require.NotContains(l.t, output, "failed")
		return strings.Count(output, "served "+kind) >= callers
	})
}

// outOfOrder waits until everyone has been served, and returns the kinds of line in which someone was passed.
func (l *lineup) outOfOrder() (kinds []string) {
	for _, kind := range lineKinds {
		l.awaitServed(kind, l.callers)
		values := make([]int64, l.callers)
		for line := range strings.Lines(l.output()) {
			var caller, value int64
			if _, err := fmt.Sscanf(line, "served "+kind+" %d %d", &caller, &value); err == nil {
				values[caller] = value
			}
		}
		for caller := 1; caller < l.callers; caller++ {
			if values[caller] <= values[caller-1] {
				l.t.Logf("%s: caller %d got %d, after %d", kind, caller, values[caller], values[caller-1])
				kinds = append(kinds, kind)
				break
			}
		}
	}
	return kinds
}

// requireOrderThrough brings an outage while four of the lines are moving. The fifth is freed straight after it.
func requireOrderThrough(d *deployment, replicas int, outage func()) {
	l := newLineup(d.t, d.url, replicas, 200)
	l.closeCampaigns()
	l.free("key", "with", "hold")
	l.awaitServed("key", 10)
	l.createTicketsUpTo(20)
	outage()
	l.free("issue")
	l.createTicketsUpTo(l.callers)
	assert.Empty(d.t, l.outOfOrder())
}

func newSyncedNode(t *testing.T) *deployment {
	d := &deployment{t: t}
	d.nodes = d.start(redistest.Options{}, 1, baseConfig+"appendfsync always\n")
	d.url = "redis://app:secret@" + d.nodes[0].Addr()
	return d
}

func stall(node *redistest.Server, length time.Duration) {
	node.Signal(syscall.SIGSTOP)
	time.Sleep(length)
	node.Signal(syscall.SIGCONT)
}

func TestAnOutageChangesNoOrder(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	for _, length := range []time.Duration{3 * time.Second, 20 * time.Second} {
		t.Run(fmt.Sprint("a stall of ", length), func(t *testing.T) {
			t.Parallel()
			d := newSyncedNode(t)
			requireOrderThrough(d, 0, func() { stall(d.nodes[0], length) })
		})
	}
	t.Run("a restart with a synced AOF", func(t *testing.T) {
		t.Parallel()
		d := newSyncedNode(t)
		requireOrderThrough(d, 0, func() {
			d.nodes[0].Kill()
			time.Sleep(4 * time.Second)
			d.nodes[0].Restart()
		})
	})
	t.Run("a Sentinel failover with acks", func(t *testing.T) {
		t.Parallel()
		d := newSentinel(t, redistest.Options{})
		requireOrderThrough(d, 1, func() { d.failOver(d.primary(mainKeys[1])) })
	})
}

// A process that stops while the other goes on counts as dead, so this also shows that the check above can fail.
func TestAStoppedProcessIsPassedAndThenServed(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	l := newLineup(t, redistest.StartDurable(t).URL(), 0, 4)
	l.liners[0].Suspend()
	l.free("key", "issue", "with", "hold")
	l.createTicketsUpTo(1)
	for _, kind := range []string{"key", "with", "hold", "claim"} {
		l.liners[1].Await("served " + kind + " 1 ")
	}
	l.liners[0].Signal(syscall.SIGCONT)
	l.createTicketsUpTo(l.callers)
	// A request for coupons keeps its place until its deadline, whatever becomes of its process.
	assert.Equal(t, []string{"key", "with", "hold", "claim"}, l.outOfOrder())
}
