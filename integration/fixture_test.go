package integration

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// testdata/README.md says what the fixtures hold, and how they were made.

func TestAFixtureOpensWhole(t *testing.T) {
	for _, f := range fixture.All {
		t.Run(f.Name, func(t *testing.T) {
			useFixture(t, f, startWith(t, f).URL())
		})
	}
}

func TestAFixtureOpensWholeAfterFirstcomeMigrate(t *testing.T) {
	for _, f := range fixture.All {
		t.Run(f.Name, func(t *testing.T) {
			url := startWith(t, f).URL()
			tool(t, 0, "migrate", "--redis", url)
			useFixture(t, f, url)
		})
	}
}

func TestAFixturesQuorumKeepsItsHoldersAndTokens(t *testing.T) {
	for _, f := range fixture.All {
		t.Run(f.Name, func(t *testing.T) {
			nodes := []*redis.Client{startWith(t, f).Client, startWith(t, f).Client, startWith(t, f).Client}
			for _, node := range nodes { // so that they vote at once
				check(node.Do(t.Context(), "config", "set", "appendonly", "yes", "appendfsync", "always").Err())
			}
			transcript := transcriptOf(t, f)
			calls := callsWhere(transcript, isOnQuorum)
			require.NotEmpty(t, calls)
			for _, call := range calls {
				quorum := must(lock.NewQuorum(nodes, lock.QuorumConfig{Namespace: call.Namespace}))
				repeat(t, transcript, call, quorum)
			}
		})
	}
}

// startWith returns a Redis that holds a fixture.
func startWith(t *testing.T, f fixture.Fixture) *redistest.Server {
	server := redistest.StartDurable(t)
	f.Load(t, server.Client)
	return server
}

// useFixture uses everything in a Redis that holds a fixture, whether it is migrated wholly, partly or not at all.
// That changes the data, so it can be done only once.
func useFixture(t *testing.T, f fixture.Fixture, redisURL string) {
	st := redistest.Open(t, redisURL, store.Config{})
	transcript := transcriptOf(t, f)
	for _, topic := range topicsOf(transcript) {
		passed := t.Run(topic, func(t *testing.T) {
			isInTopic := func(call fixture.Call) bool { return call.Topic == topic && !isOnQuorum(call) }
			for _, call := range callsWhere(transcript, isInTopic) {
				repeat(t, transcript, call, receiverOf(st, call))
			}
		})
		if !passed {
			return // the later answers rest on these
		}
	}
	t.Run("audits pass after all that", func(t *testing.T) {
		isAudit := func(call fixture.Call) bool { return strings.HasSuffix(call.Method, ".Audit") }
		for _, call := range callsWhere(transcript, isAudit) {
			call.Answer = map[string]any{"OK": true}
			repeat(t, fixture.Transcript{}, call, receiverOf(st, call))
		}
	})
	t.Run("the outbox is delivered", func(t *testing.T) {
		deliverOutbox(t, f, redisURL)
	})
}

func transcriptOf(t *testing.T, f fixture.Fixture) fixture.Transcript {
	transcript, err := fixture.ReadTranscript(filepath.Join("testdata", f.Name, "calls.json"))
	require.NoError(t, err)
	require.NotEmpty(t, transcript.Calls)
	amend(t, f, transcript)
	return transcript
}

func topicsOf(transcript fixture.Transcript) (topics []string) {
	for i, call := range transcript.Calls {
		if i == 0 || call.Topic != transcript.Calls[i-1].Topic {
			topics = append(topics, call.Topic)
		}
	}
	return topics
}

func callsWhere(transcript fixture.Transcript, wanted func(fixture.Call) bool) (calls []fixture.Call) {
	for _, call := range transcript.Calls {
		if wanted(call) {
			calls = append(calls, call)
		}
	}
	return calls
}

func isOnQuorum(call fixture.Call) bool { return strings.HasPrefix(call.Method, "quorum.") }

// receiverOf returns the Issuer or Locker for a call, with the settings that it had in the recording.
func receiverOf(st *store.Store, call fixture.Call) any {
	switch kind, _, _ := strings.Cut(call.Method, "."); kind {
	case "coupon":
		return must(coupon.New(st, coupon.Config{Namespace: call.Namespace, TTL: 24 * time.Hour}))
	case "lock":
		return must(lock.New(st, lock.Config{Namespace: call.Namespace, Owner: "fixture"}))
	default:
		return must(ticket.New(st, ticket.Config{}))
	}
}

// repeat makes a recorded call, and expects the answer that the release gave.
func repeat(t *testing.T, transcript fixture.Transcript, call fixture.Call, receiver any) {
	t.Helper()
	_, name, _ := strings.Cut(cmp.Or(renamedMethods[call.Method], call.Method), ".")
	method := reflect.ValueOf(receiver).MethodByName(name)
	require.True(t, method.IsValid(), "there is no method %s", call.Method)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	answer, err := fixture.Invoke(ctx, method, presentArgs(call))
	code := ""
	if refusal, ok := errors.AsType[*store.Error](err); ok {
		code = refusal.Code
	} else {
		assert.NoError(t, err)
	}
	differences := transcript.Differences(call, answer)
	if code != call.Refusal {
		t.Errorf("%s in %q %v: the error is %v, not %q", call.Method, call.Namespace, call.Args, err, call.Refusal)
	} else if len(differences) > 0 {
		t.Errorf("%s in %q %v:\n%s", call.Method, call.Namespace, call.Args, strings.Join(differences, "\n"))
	}
}
