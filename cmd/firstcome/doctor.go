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
	"github.com/firstcome-go/firstcome/internal/losses"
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
		findings = append(findings, d.checkData(ctx, client)...)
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

// checkData judges what is stored, and changes nothing.
func (d *doctorCommand) checkData(ctx context.Context, client redis.UniversalClient) []redisenv.Finding {
	// store.New would survey Redis again. An engine with these options migrates nothing.
	e, err := engine.New(ctx, client, engine.Options{Needs: redisenv.Needs{Prefix: d.Prefix}})
	if err != nil {
		return []redisenv.Finding{unchecked("data", err)}
	}
	defer func() { _ = e.Close() }()
	return append([]redisenv.Finding{checkFormats(ctx, (*store.Store)(e))}, checkLosses(ctx, e)...)
}

func unchecked(topic string, cause error) redisenv.Finding {
	return redisenv.Finding{Topic: topic, Level: redisenv.Note, Fact: "it cannot be checked: " + cause.Error() + "."}
}

func checkLosses(ctx context.Context, e *engine.Engine) (findings []redisenv.Finding) {
	const topic = "losses"
	found, err := losses.Find(ctx, e)
	for _, s := range found {
		findings = append(findings,
			redisenv.Finding{Topic: topic, Level: redisenv.Warning, Fact: losses.Fact(s), Fix: losses.Cure(s)})
	}
	if err != nil {
		return append(findings, unchecked(topic, err))
	}
	if len(found) == 0 {
		return []redisenv.Finding{{Topic: topic, Level: redisenv.Fine, Fact: "no namespace or sequence is stopped."}}
	}
	return findings
}

func checkFormats(ctx context.Context, st *store.Store) redisenv.Finding {
	f := redisenv.Finding{Topic: "format", Level: redisenv.Note}
	earlier, later, err := findOutdated(ctx, st)
	switch {
	case err != nil:
		return unchecked(f.Topic, err)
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

func findOutdated(ctx context.Context, st *store.Store) (earlier, later []scopes.Scope, err error) {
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
