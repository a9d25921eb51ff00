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

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/job"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/upkeep"
	"github.com/firstcome-go/firstcome/lock"
)

const leaseVariable = "FIRSTCOME_LEASE"

type lockRunCommand struct {
	lockFlags
	Wait    time.Duration `default:"24h" help:"How long to wait for the keys; 0 gives up at once."`
	TTL     time.Duration `default:"10s" help:"How long the keys stay held if this process dies."`
	Owner   string        `help:"A label for operators. The default is the host name and process id."`
	Shared  bool          `env:"-" xor:"mode" help:"Hold the keys together with other readers."`
	Limit   *int          `env:"-" xor:"mode" placeholder:"N" help:"Hold a permit of each key, of which there are N."`
	Weight  *int          `env:"-" placeholder:"N" help:"How many of those permits (default: 1)."`
	MinHold time.Duration `env:"-" help:"Keep the keys taken this long after the grant, even if the command is done."`
	MaxHold time.Duration `env:"-" help:"Stop the command and give up the keys this long after the grant."`

	WaitAll bool `env:"-" default:"true" negatable:"" help:"Keep the keys until background jobs end (default)."`

	Keys []string `arg:"" name:"key" help:"The keys, then -- and the command."`

	command []string
}

func (*lockRunCommand) Help() string {
	return `The command gets FIRSTCOME_TOKENS (KEY=TOKEN pairs in key order, separated by spaces),
FIRSTCOME_TOKEN (the token of the last key) and FIRSTCOME_LEASE, by which a "lock run" inside it nests.

The keys stay held until the jobs that the command left in the background have ended too, as with flock(1).
To start a daemon that runs on without them, pass --no-wait-all.

The exit status is the command's; or 75 if the keys were busy, or 76 if they were lost,
in which case all of the command's processes were stopped first.

Examples:

	firstcome lock run --redis redis://127.0.0.1:6379 --wait 1m ledger -- ./append.sh
	firstcome lock run --limit 5 partner -- ./call.sh
	firstcome lock run --wait 0 --min-hold 30s nightly -- ./report.sh`
}

// quietly exits with a status, and prints nothing.
func quietly(status int) error {
	if status == 0 {
		return nil
	}
	return exitError{errors.New(""), status}
}

func (r *lockRunCommand) Run() error {
	if len(r.command) == 0 {
		return exitError{errors.New("give the keys, then -- and the command"), exitUsage}
	}
	if r.Weight != nil && r.Limit == nil {
		return exitError{errors.New("--weight needs --limit"), exitUsage}
	}
	if err := check.TTL(r.TTL); err != nil {
		return err
	}
	if job.IsKeeper() {
		return r.keep()
	}
	status, err := job.RunFront()
	if errors.Is(err, job.ErrKeeperDied) {
		return exitError{err, exitLost}
	}
	if err != nil {
		return err
	}
	return quietly(status)
}

func (r *lockRunCommand) keep() error {
	keeper, err := job.Attach()
	if err != nil {
		return err
	}
	err = r.with(keeper.Context, func(locker *lock.Locker) error {
		req := r.request(keeper.Front)
		hold, err := locker.Lock(keeper.Context, req)
		if err != nil {
			return explainParent(req.Parent, err)
		}
		return r.runHolding(keeper, locker, hold)
	})
	keeper.Detach() // not after a panic, which may leave the command running
	var interrupted job.Interrupted
	endedTheWait := errors.Is(err, context.Canceled) || errors.As(err, &interrupted)
	if endedTheWait && errors.As(context.Cause(keeper.Context), &interrupted) {
		return quietly(interrupted.Status)
	}
	return err
}

func (r *lockRunCommand) request(front int) lock.HoldRequest {
	req := lock.HoldRequest{
		TTL: r.TTL, Wait: r.Wait, MinHold: r.MinHold, MaxHold: r.MaxHold,
		Owner: r.Owner, Parent: os.Getenv(leaseVariable),
	}
	if req.Owner == "" {
		host, _ := os.Hostname()
		req.Owner = fmt.Sprintf("%s:%d", host, front)
	}
	switch {
	case r.Shared:
		req.Shared = r.Keys
	case r.Limit != nil:
		weight := *cmp.Or(r.Weight, new(1))
		for _, key := range r.Keys {
			req.Permits = append(req.Permits, lock.Permit{Key: key, Weight: weight, Limit: *r.Limit})
		}
	default:
		req.Keys = r.Keys
	}
	return req
}

// explainParent is for a caller that has inherited a lease unawares, as a daemon does from whoever started it.
func explainParent(parent string, err error) error {
	isAboutParent := errors.Is(err, lock.ErrLost) || errors.Is(err, lock.ErrOrder) || fault.From(err).Field == "parent"
	if parent == "" || !isAboutParent {
		return err
	}
	return fmt.Errorf("%w\n%s names the lease of an outer \"lock run\"; unset it to take these keys by themselves",
		err, leaseVariable)
}

func (r *lockRunCommand) runHolding(keeper *job.Keeper, locker *lock.Locker, hold lock.Hold) error {
	// A signal ends the keeper's context, but the command still needs its lock while it winds down.
	ctx := context.WithoutCancel(keeper.Context)
	term := min(r.TTL, cmp.Or(r.MaxHold, r.TTL))
	held, stop := upkeep.Context(ctx, term, func(ctx context.Context) (time.Duration, error) {
		renewed, err := locker.Renew(ctx, hold.ID)
		return renewed.TTL, err
	})
	status, err := 0, context.Cause(keeper.Context)
	if err == nil && held.Err() == nil {
		status, err = keeper.Run(job.Command{
			Args: r.command, Env: leaseEnvironment(hold), WaitAll: r.WaitAll,
			Lost: held.Done(), Grace: upkeep.Margin(term) / 2,
		})
	}
	lost := context.Cause(held)
	stop()
	if errors.Is(err, job.ErrSurvivors) {
		return exitError{err, exitLost}
	}
	if lost != nil {
		releaseSoon(ctx, locker, hold)
		return fmt.Errorf("%w; the command was stopped", lost)
	}
	if releaseErr := locker.Release(ctx, hold.ID); errors.Is(releaseErr, lock.ErrLost) {
		return releaseErr
	} else if releaseErr != nil {
		stderr.printf("firstcome: the keys stay held for up to %s: %v\n", r.TTL, releaseErr)
	}
	if err != nil && status != 0 {
		return exitError{err, status}
	}
	return cmp.Or(err, quietly(status))
}

// releaseSoon spares the next holder the rest of a broken lease's TTL, without waiting long for a Redis that is away.
func releaseSoon(ctx context.Context, locker *lock.Locker, hold lock.Hold) {
	released := make(chan struct{})
	go func() {
		_ = locker.Release(ctx, hold.ID)
		close(released)
	}()
	select {
	case <-released:
	case <-time.After(time.Second):
	}
}

func leaseEnvironment(hold lock.Hold) []string {
	var pairs []string
	var token string
	for _, key := range slices.Sorted(maps.Keys(hold.Tokens)) {
		token = strconv.FormatInt(hold.Tokens[key], 10)
		pairs = append(pairs, key+"="+token)
	}
	return []string{
		leaseVariable + "=" + hold.ID,
		"FIRSTCOME_TOKENS=" + strings.Join(pairs, " "),
		"FIRSTCOME_TOKEN=" + token,
	}
}
