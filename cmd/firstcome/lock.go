//go:build unix

package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/lock"
)

type lockCommands struct {
	Run   lockRunCommand   `cmd:"" help:"Run a command while holding keys: flock(1) across machines."`
	Show  lockShowCommand  `cmd:"" help:"Show who holds keys and who waits."`
	Break lockBreakCommand `cmd:"" help:"Take a key from a holder that hangs."`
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

type lockBreakCommand struct {
	lockFlags
	jsonFlag
	Key   string `arg:"" help:"The key."`
	Token int64  `env:"-" required:"" help:"The holder's, as lock show gives it."`
	Force bool   `env:"-" help:"Pass the key on at once. The old holder may then still be working."`
}

func (b *lockBreakCommand) Run(ctx context.Context) error {
	return b.with(ctx, func(locker *lock.Locker) error {
		req := lock.BreakRequest{Key: b.Key, Token: b.Token, Force: b.Force}
		result, err := locker.Break(ctx, req)
		return printOne(b.jsonFlag, columns[wire.Break]{"", func(broken wire.Break) string {
			if broken.Warning != "" {
				return "The key has passed on. Warning: " + broken.Warning + "."
			}
			return fmt.Sprintf("The holder cannot renew. The key passes on within %s.", broken.Within)
		}}, wire.Break{Within: wire.Duration(result.Within), Warning: result.Warning}, err)
	})
}

type lockShowCommand struct {
	lockFlags
	jsonFlag
	Keys []string `arg:"" optional:"" name:"key" help:"The keys to show. The default is all that are in use."`
}

func (s *lockShowCommand) Run(ctx context.Context) error {
	return s.with(ctx, func(locker *lock.Locker) error {
		locks := pager.Walk(func(cursor string) ([]lock.Status, string, error) {
			if len(s.Keys) == 0 {
				page, err := locker.Held(ctx, lock.HeldQuery{Cursor: cursor})
				return page.Items, page.Next, err
			}
			var named []lock.Status
			for _, key := range s.Keys {
				status, err := locker.Inspect(ctx, key)
				if err != nil {
					return nil, "", err
				}
				named = append(named, status)
			}
			return named, "", nil
		})
		return printList(s.jsonFlag, "No key is in use.", lockColumns, locks)
	})
}

var lockColumns = columns[lock.Status]{"KEY\tOWNER\tTOKEN\tTTL\tWAITING\tQUEUE\tMODE\tHELD FOR",
	func(l lock.Status) string {
		var waiters []string
		for _, waiter := range l.Queue {
			waiters = append(waiters, fmt.Sprintf("%s (%s)", waiter.Owner, waiter.Waited))
		}
		queue := fmt.Sprintf("%d\t%s", l.Waiting, strings.Join(waiters, ", "))
		if !l.Held {
			return fmt.Sprintf("%s\t(free)\t\t\t%s\t\t", l.Key, queue)
		}
		var rows []string
		for _, h := range l.Holders {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s\t%s\t%s\t%s", l.Key, h.Owner, h.Token, h.TTL, queue,
				modeOf(l, h), h.HeldFor))
			queue = "\t"
		}
		return strings.Join(rows, "\n")
	}}

func modeOf(l lock.Status, h lock.Holder) string {
	mode := string(h.Mode)
	switch h.Mode {
	case lock.ModePermit:
		mode = fmt.Sprintf("permit %d (%d of %d in use)", h.Weight, l.Used, l.Limit)
	case lock.ModeShared:
		mode = fmt.Sprintf("shared (%d readers)", l.Used)
	case lock.ModeExclusive:
	}
	if h.Broken {
		return mode + ", broken"
	}
	if h.Released {
		return mode + ", released"
	}
	return mode
}
