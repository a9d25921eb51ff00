// Package rehearse fires a drop at a server over HTTP and checks the result.
package rehearse

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	maxUsers       = 10_000_000
	maxConnections = 20_000
	// One user in this many clicks a second time, and another sends the same request again.
	repeatEvery = 5
	// maxFailures ends a rehearsal against a server that has stopped answering.
	maxFailures = 100
)

// Plan describes a rehearsal.
type Plan struct {
	Stock              int64
	Users, Connections int
	// Keep leaves the rehearsal's campaign in place.
	Keep bool
	// Progress is called once for each request answered.
	Progress func()
}

// Validate checks the plan's bounds.
func (p Plan) Validate() error {
	return cmp.Or(check.Range("stock", p.Stock, 1, maxUsers), check.Range("users", p.Users, 1, maxUsers),
		check.Range("connections", p.Connections, 1, maxConnections))
}

// Requests returns how many requests the plan sends, retries aside.
func (p Plan) Requests() int {
	return p.Users + (p.Users+repeatEvery-1)/repeatEvery + (p.Users+repeatEvery-2)/repeatEvery
}

// Report is what a rehearsal found. It passed if there are no Violations.
type Report struct {
	Campaign   string         `json:"campaign"`
	Requests   int            `json:"requests"`
	Elapsed    wire.Duration  `json:"elapsed"`
	PerSecond  int            `json:"per_second"`
	P50        wire.Duration  `json:"p50"`
	P90        wire.Duration  `json:"p90"`
	P99        wire.Duration  `json:"p99"`
	Max        wire.Duration  `json:"max"`
	Outcomes   map[string]int `json:"outcomes"`
	Audit      wire.Audit     `json:"audit"`
	Violations []string       `json:"violations"`
}

// click is one request and its answer.
type click struct {
	user    int
	key     string
	outcome string
	coupon  wire.Coupon
	took    time.Duration
}

func userName(n int) string { return "user-" + strconv.Itoa(n) }

// Run rehearses on a new campaign with a random name, and touches no other.
func Run(ctx context.Context, c *client.Client, plan Plan) (report Report, err error) {
	if err := plan.Validate(); err != nil {
		return report, err
	}
	id := "rehearsal-" + strings.ToLower(rand.Text()[:16])
	if _, err := c.CreateCampaign(ctx, id, wire.CampaignSpec{Stock: &plan.Stock}); err != nil {
		return report, err
	}
	defer func() {
		if !plan.Keep && len(report.Violations) == 0 {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
			defer cancel()
			err = cmp.Or(err, c.DeleteCampaign(ctx, id))
		}
	}()

	clicks := script(plan, id)
	start := time.Now()
	if err := fire(ctx, c, plan, id, clicks); err != nil {
		return report, err
	}
	report = summarise(clicks, time.Since(start))
	report.Campaign = id
	if report.Audit, err = c.AuditCampaign(ctx, id); err != nil {
		return report, err
	}
	report.Violations, err = verify(ctx, c, plan, report, clicks)
	return report, err
}

// script lists the requests. Repeats follow their originals directly, so the two race.
func script(plan Plan, id string) []click {
	clicks := make([]click, 0, plan.Requests())
	for user := range plan.Users {
		clicks = append(clicks, click{user: user, key: id + "-first"})
		switch user % repeatEvery {
		case 0:
			clicks = append(clicks, click{user: user, key: id + "-second"})
		case 1:
			clicks = append(clicks, click{user: user, key: id + "-first"})
		}
	}
	return clicks
}

func fire(ctx context.Context, c *client.Client, plan Plan, id string, clicks []click) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var group sync.WaitGroup
	var next, failures atomic.Int64
	for range plan.Connections {
		group.Go(func() {
			for n := next.Add(1) - 1; n < int64(len(clicks)) && ctx.Err() == nil; n = next.Add(1) - 1 {
				err := clicks[n].send(ctx, c, id)
				isRefusal := errors.Is(err, client.ErrSoldOut) || errors.Is(err, client.ErrLimitReached)
				if err != nil && !isRefusal && failures.Add(1) == maxFailures {
					abort(fmt.Errorf("stopped after %d failed requests; the last: %w", maxFailures, err))
				}
				if plan.Progress != nil {
					plan.Progress()
				}
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

func (k *click) send(ctx context.Context, c *client.Client, id string) error {
	start := time.Now()
	req := wire.IssueRequest{User: userName(k.user), Campaigns: []string{id}}
	result, err := c.Issue(ctx, req, client.WithKey(k.key))
	switch k.took = time.Since(start); {
	case err != nil:
		k.outcome = fault.From(err).Code
	case len(result.Value.Coupons) != 1:
		k.outcome = "malformed"
	case result.Replayed:
		k.outcome, k.coupon = "replayed", result.Value.Coupons[0]
	default:
		k.outcome, k.coupon = "issued", result.Value.Coupons[0]
	}
	return err
}

func summarise(clicks []click, elapsed time.Duration) Report {
	times, outcomes := make([]time.Duration, len(clicks)), map[string]int{}
	for n, k := range clicks {
		times[n] = k.took
		outcomes[k.outcome]++
	}
	slices.Sort(times)
	percentile := func(p int) wire.Duration {
		return wire.Duration(times[(len(times)-1)*p/100].Round(10 * time.Microsecond))
	}
	return Report{
		Requests: len(clicks), Elapsed: wire.Duration(elapsed.Round(time.Millisecond)),
		PerSecond: int(float64(len(clicks)) / elapsed.Seconds()),
		P50:       percentile(50), P90: percentile(90), P99: percentile(99), Max: percentile(100), Outcomes: outcomes,
	}
}
