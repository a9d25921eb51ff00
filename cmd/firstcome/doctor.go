//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const doctorTimeout = 15 * time.Second

type doctorCommand struct {
	Redis string `required:"" placeholder:"URL" help:"The Redis to check."`
	storeFlags
}

func (*doctorCommand) Help() string {
	return `It tries one write on each primary, which leaves nothing behind.
The exit status is 1 if anything is UNSAFE or a WARNING.

Example:

	firstcome doctor --redis 'redis+sentinel://127.0.0.1:26379?master_name=main' --replicas 1`
}

func (d *doctorCommand) Run(ctx context.Context) error {
	client, err := redisenv.Client(d.Redis, d.files())
	if err := cmp.Or(check.Prefix(d.Prefix), err); err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	// A Sentinel answers PING, but not TIME.
	if err := client.Time(ctx).Err(); err != nil {
		return exitError{redisenv.Unreachable(ctx, client, err), exitFailure}
	}
	findings := redisenv.Survey(ctx, client, redisenv.Needs{Prefix: d.Prefix, Acks: d.Replicas})
	findings = append(findings, redisenv.Permissions(ctx, client, d.Prefix))
	worst, node := redisenv.Fine, ""
	for _, f := range findings {
		worst = max(worst, f.Level)
		if f.Node != node && f.Node != "" {
			node = f.Node
			stdout.printf("Redis at %s\n", node)
		}
		stdout.printf("  %-8s %-12s %s\n", [...]string{"ok", "note", "WARNING", "UNSAFE"}[f.Level], f.Topic, f.Fact)
		if f.Fix != "" {
			stdout.printf("%24s%s\n", "", f.Fix)
		}
	}
	if worst >= redisenv.Warning {
		return errors.New("this Redis is not ready for things that must not be lost")
	}
	return nil
}
