// Package redisenv connects to the Redis that a user brings, and judges its settings by what they could lose.
package redisenv

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Level is how much a finding matters.
type Level int

// The levels, in rising order.
const (
	Fine    Level = iota
	Note          // a trade-off that the operator should know of
	Warning       // a likely fault loses acknowledged writes
	Unsafe        // the guarantees do not hold even with no fault
)

// Finding is one judgement on one primary.
type Finding struct {
	Level       Level
	Node, Topic string
	Fact, Fix   string
	// MaybeUnsafe marks a warning that the guarantees may not hold even with no fault.
	MaybeUnsafe bool
	// NotDurable marks a warning that rules out coupons and tickets.
	NotDurable bool
}

func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("Redis at %s: %s %s", f.Node, f.Fact, f.Fix))
}

// node is what a primary says of itself. INFO comes first because managed
// services block CONFIG.
type node struct {
	info, config map[string]string
	service      service
	needs        Needs
	// isDouble says that it is no Redis but a stand-in, such as miniredis: it answers INFO, and names no version.
	isDouble bool
	// acks is how many replicas its writes wait for.
	acks int
}

// Survey judges every primary, and tries a write on each.
func Survey(ctx context.Context, client redis.UniversalClient, needs Needs) []Finding {
	var (
		mu       sync.Mutex
		findings []Finding
	)
	err := EachPrimary(ctx, client, func(ctx context.Context, primary *redis.Client) error {
		found := surveyPrimary(ctx, client, primary, needs)
		mu.Lock()
		defer mu.Unlock()
		for _, finding := range found {
			finding.Node = Address(primary)
			findings = append(findings, finding)
		}
		return nil
	})
	if err != nil {
		unlisted := Finding{Level: Warning, Node: "the cluster", Topic: "topology", MaybeUnsafe: true}
		unlisted.Fact = "not all of its primaries can be checked: " + err.Error() + "."
		findings = append(findings, unlisted)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Node, b.Node) })
	return findings
}

func surveyPrimary(ctx context.Context, client redis.UniversalClient, primary *redis.Client, needs Needs) []Finding {
	n := describe(ctx, client, primary)
	n.needs = needs
	n.acks, _ = StoredAcks(ctx, client, primary, needs) // if this fails, so does the trial write
	if !n.service.durable {
		n.acks = max(n.acks, needs.AcksWith(KeepingUp(ReplicasIn(n.info))))
	}
	topology := n.topology(ctx, client)
	if topology.Level == Unsafe {
		return []Finding{topology} // a write would fail for this reason alone
	}
	var findings []Finding
	if n.service.name != "" {
		findings = append(findings, n.hosting())
	}
	findings = append(findings, n.version(), topology, n.eviction(), n.persistence(), n.replication())
	findings = append(findings, n.coverage()...)
	findings = append(findings, memoryOf(n.info).Finding())
	return append(findings, n.writes(tryOn(ctx, client, primary, needs.Prefix, n.acks)))
}

// Inspect returns what a quorum must know of one of its nodes: an id that
// no other running Redis has, or "" if that is hidden, and whether it evicts.
func Inspect(ctx context.Context, primary *redis.Client) (id string, eviction Finding, _ error) {
	info, err := readInfo(ctx, primary)
	if err != nil && !IsRefusal(err) {
		return "", Finding{}, err
	}
	config := primary.ConfigGet(ctx, "maxmemory*").Val()
	eviction = node{info: info, config: config, service: serviceOf(primary, len(config) == 0)}.eviction()
	eviction.Node = Address(primary)
	return info["run_id"], eviction, nil
}

// describe reports what it cannot read as hidden.
func describe(ctx context.Context, client redis.UniversalClient, primary *redis.Client) node {
	n, _ := read(ctx, client, primary)
	return n
}

// read also returns an error if Redis has failed to answer, and not refused to.
func read(ctx context.Context, client redis.UniversalClient, primary *redis.Client) (node, error) {
	info, infoErr := readInfo(ctx, primary)
	config, configErr := primary.ConfigGet(ctx, "*").Result()
	n := node{info: info, config: config, service: serviceOf(client, len(config) == 0)}
	n.isDouble = infoErr == nil && info["redis_version"] == "" && len(config) == 0 && n.service.name == ""
	for _, err := range []error{infoErr, configErr} {
		if err != nil && !LacksCommand(err) {
			return n, err
		}
	}
	return n, nil
}

func readInfo(ctx context.Context, client redis.UniversalClient) (map[string]string, error) {
	text, err := client.Info(ctx).Result()
	return ParseInfo(text), err
}

// ParseInfo returns the fields of a reply to INFO.
func ParseInfo(text string) map[string]string {
	info := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			info[name] = value
		}
	}
	return info
}
