//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/store"
)

const doctorTimeout = 15 * time.Second

type doctorCommand struct {
	Redis string `required:"" placeholder:"URL" help:"The Redis to check."`
	storeFlags
}

func (*doctorCommand) Help() string {
	return `It tries one write on each primary, which leaves nothing behind, and checks each replica's settings.
The exit status is 1 if anything is UNSAFE or a WARNING.

Example:

	firstcome doctor --redis 'redis+sentinel://127.0.0.1:26379?master_name=main'`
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
	needs := redisenv.Needs{Prefix: d.Prefix, MinAcks: d.Replicas, MaxAcks: d.maxReplicas()}
	findings := redisenv.Survey(ctx, client, needs)
	findings = append(findings, redisenv.Permissions(ctx, client, d.Prefix))
	isUnsafe := func(f redisenv.Finding) bool { return f.Level == redisenv.Unsafe }
	if !slices.ContainsFunc(findings, isUnsafe) {
		findings = append(findings, d.checkFormats(ctx, client))
	}
	findings = append(findings, redisenv.SurveyReplicas(ctx, client, needs)...)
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

// checkFormats judges the stored formats, and changes none.
func (d *doctorCommand) checkFormats(ctx context.Context, client redis.UniversalClient) redisenv.Finding {
	f := redisenv.Finding{Topic: "format", Level: redisenv.Note}
	earlier, later, err := d.findOutdated(ctx, client)
	switch {
	case err != nil:
		f.Fact = "it cannot be checked: " + err.Error() + "."
	case len(later) > 0:
		f.Level = redisenv.Unsafe
		f.Fact = fmt.Sprintf("a later release has stored %s.", describeScopes(later))
		f.Fix = "Upgrade firstcome."
	case len(earlier) > 0:
		f.Fact = fmt.Sprintf("an earlier release has stored %s.", describeScopes(earlier))
		f.Fix = "Each is converted on its first use, for good. To do that now, stop the earlier release and run: " +
			"firstcome migrate"
	default:
		f.Level = redisenv.Fine
		f.Fact = "no data needs a migration."
	}
	return f
}

func (d *doctorCommand) findOutdated(
	ctx context.Context, client redis.UniversalClient,
) (earlier, later []scopes.Scope, err error) {
	// store.New would survey Redis again. An engine with these options migrates nothing.
	e, err := engine.New(ctx, client, engine.Options{Needs: redisenv.Needs{Prefix: d.Prefix}})
	if err != nil {
		return nil, nil, err
	}
	st := (*store.Store)(e)
	defer func() { _ = st.Close() }()
	found, err := scopes.Find(ctx, st, scopes.Selection{})
	if err != nil {
		return nil, nil, err
	}
	return scopes.Outdated(ctx, st, found)
}

func describeScopes(list []scopes.Scope) string {
	if len(list) == 1 {
		return list[0].String()
	}
	return fmt.Sprintf("%s, and %d more", list[0], len(list)-1)
}
