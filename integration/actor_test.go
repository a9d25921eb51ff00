package integration

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// actor is this test binary run again as a process that plays one role.
type actor struct {
	ctx   context.Context
	args  []string
	redis redis.UniversalClient
	store *store.Store
}

// roles holds what actors can play. Each test file adds its own.
var roles = map[string]func(*actor){}

func playRoleIfAsked() {
	role := roles[os.Getenv("ACTOR_ROLE")]
	if role == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Hour)
	a := &actor{ctx: ctx, args: os.Args[1:]}
	if url := os.Getenv("ACTOR_REDIS"); url != "" {
		replicas, _ := strconv.Atoi(os.Getenv("ACTOR_REPLICAS"))
		maxReplicas, _ := strconv.Atoi(os.Getenv("ACTOR_MAX_REPLICAS"))
		a.redis = must(redisenv.Client(url, redisenv.Files{}))
		config := store.Config{Replicas: replicas, MaxReplicas: maxReplicas}
		if os.Getenv("ACTOR_OPENS_URL") != "" {
			a.store = must(store.Open(ctx, url, config))
		} else {
			a.store = must(store.New(ctx, a.redis, config))
		}
	}
	role(a)
	cancel()
	os.Exit(0)
}

func play(t *testing.T, redisURL, role string, args ...string) *apitest.Process {
	t.Helper()
	return playWithAcks(t, redisURL, 0, role, args...)
}

func playWithAcks(t *testing.T, redisURL string, replicas int, role string, args ...string) *apitest.Process {
	t.Helper()
	return apitest.Start(t, apitest.Command(actorEnv(redisURL, replicas, role), os.Args[0], args...))
}

func actorEnv(redisURL string, replicas int, role string) []string {
	return []string{"ACTOR_ROLE=" + role, "ACTOR_REDIS=" + redisURL, "ACTOR_REPLICAS=" + strconv.Itoa(replicas)}
}

func finish(t *testing.T, actors ...*apitest.Process) {
	t.Helper()
	for _, a := range actors {
		require.Zero(t, a.Wait(), a.Output())
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Println("the actor failed:", err)
		os.Exit(1)
	}
}

func (a *actor) locker(ttl time.Duration) *lock.Locker {
	return must(lock.New(a.store, lock.Config{TTL: ttl}))
}

// await blocks until the test pushes to a list.
func (a *actor) await(cue string) { must(a.redis.BLPop(a.ctx, 0, cue).Result()) }
