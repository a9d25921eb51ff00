//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/upkeep"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

type lockCommands struct {
	Run  lockRunCommand  `cmd:"" help:"Run a command while holding keys: flock(1) across machines."`
	Show lockShowCommand `cmd:"" help:"Show who holds keys and who waits."`
}

type lockFlags struct {
	Redis     string `required:"" placeholder:"URL" help:"The Redis that holds the locks."`
	Namespace string `type:"name" default:"default" help:"The set of locks."`
	storeFlags
}

func (f lockFlags) with(ctx context.Context, use func(*lock.Locker) error) error {
	st, err := f.open(ctx, f.Redis, nil)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	locker, err := lock.New(st, lock.Config{Namespace: f.Namespace})
	if err != nil {
		return err
	}
	return use(locker)
}

type lockRunCommand struct {
	lockFlags
	Wait  time.Duration `default:"24h" help:"How long to wait for the keys; 0 gives up at once."`
	TTL   time.Duration `default:"10s" help:"How long the keys stay held if this process dies."`
	Owner string        `help:"A label for operators. The default is the host name and process id."`
	Keys  []string      `arg:"" name:"key" help:"The keys, then -- and the command."`

	command []string
}

func (*lockRunCommand) Help() string {
	return `The command gets FIRSTCOME_TOKENS (KEY=TOKEN pairs in key order, separated by spaces), FIRSTCOME_TOKEN (the token of the last key) and FIRSTCOME_LEASE, by which a "lock run" inside it nests.

The exit status is the command's; or 75 if the keys were busy, or 76 if they were lost, in which case the command's process group was stopped first.

Example:

	firstcome lock run --redis redis://127.0.0.1:6379 --wait 1m ledger -- ./append.sh`
}

func (r *lockRunCommand) Run(ctx context.Context) error {
	if len(r.command) == 0 {
		return exitError{errors.New("give the keys, then -- and the command"), exitUsage}
	}
	if err := check.TTL(r.TTL); err != nil {
		return err
	}
	return r.with(ctx, func(locker *lock.Locker) error {
		hold, err := locker.Lock(ctx, lock.HoldRequest{Keys: r.Keys, TTL: r.TTL, Wait: r.Wait, Owner: r.Owner, Parent: os.Getenv("FIRSTCOME_LEASE")})
		if err == nil {
			err = r.runHolding(ctx, locker, hold)
		}
		return err
	})
}

func (r *lockRunCommand) runHolding(ctx context.Context, locker *lock.Locker, hold lock.Hold) error {
	// A signal ends ctx, but the command still needs its lock while it winds down.
	held, stop := upkeep.Context(context.WithoutCancel(ctx), r.TTL, func(ctx context.Context) error {
		_, err := locker.Renew(ctx, hold.ID)
		return err
	})
	err := context.Cause(ctx)
	if err == nil && held.Err() == nil {
		err = supervise(r.command, leaseEnvironment(hold), held.Done(), upkeep.Margin(r.TTL)/2)
	}
	lost := context.Cause(held)
	if stop(); lost != nil {
		return fmt.Errorf("%w; the command was stopped", lost)
	}
	if releaseErr := locker.Release(ctx, hold.ID); errors.Is(releaseErr, lock.ErrLost) {
		return releaseErr
	} else if releaseErr != nil {
		fmt.Fprintf(os.Stderr, "firstcome: the keys stay held for up to %s: %v\n", r.TTL, releaseErr)
	}
	return err
}

func leaseEnvironment(hold lock.Hold) []string {
	var pairs []string
	var token string
	for _, key := range slices.Sorted(maps.Keys(hold.Tokens)) {
		token = strconv.FormatInt(hold.Tokens[key], 10)
		pairs = append(pairs, key+"="+token)
	}
	return []string{"FIRSTCOME_LEASE=" + hold.ID, "FIRSTCOME_TOKENS=" + strings.Join(pairs, " "), "FIRSTCOME_TOKEN=" + token}
}

type lockShowCommand struct {
	lockFlags
	jsonFlag
	Keys []string `arg:"" optional:"" name:"key" help:"The keys to show. The default is all that are in use."`
}

func (s *lockShowCommand) Run(ctx context.Context) error {
	return s.with(ctx, func(locker *lock.Locker) error {
		return printList(s.jsonFlag, "No key is in use.", lockColumns, pager.Walk(func(cursor string) (shown []wire.Lock, next string, err error) {
			var page store.Page[lock.Status]
			if len(s.Keys) == 0 {
				page, err = locker.Held(ctx, lock.HeldQuery{Cursor: cursor})
			}
			for _, key := range s.Keys {
				status, inspectErr := locker.Inspect(ctx, key)
				page.Items, err = append(page.Items, status), cmp.Or(err, inspectErr)
			}
			for _, status := range page.Items {
				shown = append(shown, shownLock(status))
			}
			return shown, page.Next, err
		}))
	})
}

// shownLock gives --json the form that the HTTP API has, although this command talks to Redis itself.
func shownLock(status lock.Status) wire.Lock {
	var queue []wire.Waiter
	for _, waiter := range status.Queue {
		queue = append(queue, wire.Waiter{Owner: waiter.Owner, Waited: wire.Duration(waiter.Waited)})
	}
	return wire.Lock{
		Key:     status.Key,
		Held:    status.Held,
		Owner:   status.Owner,
		Token:   status.Token,
		TTL:     wire.Duration(status.TTL),
		Waiting: status.Waiting,
		Queue:   queue,
	}
}

var lockColumns = columns[wire.Lock]{"KEY\tOWNER\tTOKEN\tTTL\tWAITING\tQUEUE", func(l wire.Lock) string {
	var queue []string
	for _, waiter := range l.Queue {
		queue = append(queue, fmt.Sprintf("%s (%s)", waiter.Owner, waiter.Waited))
	}
	if !l.Held {
		return fmt.Sprintf("%s\t(free)\t\t\t%d\t%s", l.Key, l.Waiting, strings.Join(queue, ", "))
	}
	return fmt.Sprintf("%s\t%s\t%d\t%s\t%d\t%s", l.Key, l.Owner, l.Token, l.TTL, l.Waiting, strings.Join(queue, ", "))
}}
