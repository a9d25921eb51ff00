package main

import (
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/lock"
)

func keys(names ...any) obj { return obj{"Keys": names, "TTL": "24h"} }

// hold takes a lease with an idempotency key, plans to renew and release it, and returns its id.
func (s scope) hold(request obj) string {
	id := s.keyed("Lock", request)[".ID"]
	s.plan(leases, "Renew", id)
	s.plan(tokens, "Release", id)
	return id
}

// planInspections plans to look at keys, and to be refused them.
func (s scope) planInspections(keys ...string) {
	for _, key := range keys {
		s.plan(reads, "Inspect", key)
		s.plan(leases, "TryAcquire", list{key})
	}
}

// recordLeases uses all that format 1 has for locks.
func recordLeases(s scope) {
	plain := s.do("Lock", keys("plain"))[".ID"]
	s.plan(leases, "Renew", plain)
	s.plan(tokens, "Release", plain)
	s.hold(with(keys("a", "b", "열쇠"), obj{"Owner": "ops"}))

	outer := s.keyed("Lock", keys("outer"))[".ID"]
	inner := s.keyed("Lock", with(keys("outer", "prolonged"), obj{"Parent": outer}))[".ID"]
	innermost := s.keyed("Lock", with(keys("outer"), obj{"Parent": inner}))[".ID"]
	s.plan(leases, "Lock", with(keys("before"), obj{"Parent": inner}))
	for _, id := range []string{innermost, inner, outer} {
		s.plan(leases, "Renew", id)
		s.plan(tokens, "Release", id)
	}

	parent := s.do("Lock", keys("parent"))[".ID"]
	s.hold(with(keys("parent", "survivor"), obj{"Parent": parent}))
	s.do("Release", parent)
	s.plan(leases, "Release", parent)

	s.noteToken(must(s.receiver().(*lock.Locker).Acquire(ctx, "library")).Token("library"))
	s.planInspections("plain", "a", "열쇠", "outer", "prolonged", "parent", "survivor", "library")
	s.plan(tokens, "TryAcquire", list{"a", "b", "outer", "parent", "plain", "prolonged", "survivor", "열쇠"})
}

func quorumNodes() (nodes []*redis.Client) {
	for _, address := range strings.Fields(os.Getenv("NODES")) {
		nodes = append(nodes, redis.NewClient(&redis.Options{Addr: address}))
	}
	return nodes
}

// recordQuorum leaves a namespace's token, and one key held.
func recordQuorum(namespace string) {
	s := scope{"quorum", namespace, mainProcess(), ctx}
	s.do("TryAcquire", list{"free"})
	config := lock.QuorumConfig{Namespace: namespace, TTL: 24 * time.Hour}
	s.noteToken(must(must(lock.NewQuorum(quorumNodes(), config)).Acquire(ctx, "held")).Token("held"))
	s.plan(tokens, "TryAcquire", list{"free"})
	s.plan(tokens, "TryAcquire", list{"held"})
}
