package lock_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func Example() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	locks, _ := lock.New(st, lock.Config{})

	err := locks.Do(ctx, []string{"account:2", "account:1"}, func(ctx context.Context, lease *lock.Lease) error {
		fmt.Println("holding", lease.Keys())

		inner, err := locks.Acquire(ctx, "account:1", "audit") // re-enters one key and adds a later one
		if err != nil {
			return err
		}
		_, err = locks.Acquire(inner.Context(), "account:0")
		fmt.Println("an earlier key is out of order:", errors.Is(err, lock.ErrOrder))
		return inner.Release(ctx)
	})
	fmt.Println(err)
	// Output:
	// holding [account:1 account:2]
	// an earlier key is out of order: true
	// <nil>
}

// account is a resource that is fenced by tokens.
type account struct{ token, balance int64 }

var errStale = errors.New("stale token")

// read records the token, so that no earlier holder can write between this read and the write that rests on it.
// In SQL: UPDATE ... SET token = $1 WHERE token <= $1 RETURNING balance.
func (a *account) read(token int64) (int64, error) {
	if token < a.token {
		return 0, errStale
	}
	a.token = token
	return a.balance, nil
}

// In SQL: UPDATE ... SET balance = $2 WHERE token = $1.
func (a *account) write(token, balance int64) error {
	if token != a.token {
		return errStale
	}
	a.balance = balance
	return nil
}

// A holder that was paused past its lease does not know that it has lost the key. The resource does.
// If it checked tokens only on writing, both writes here would succeed, and the first deposit would vanish.
func ExampleLease_Token() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	locks, _ := lock.New(st, lock.Config{})
	savings := account{balance: 100}

	slow, _ := locks.Acquire(ctx, "savings")
	seenBySlow, _ := savings.read(slow.Token("savings"))
	_ = slow.Release(ctx) // stands for the lease running out during a pause

	next, _ := locks.Acquire(ctx, "savings")
	defer func() { _ = next.Release(ctx) }()
	seenByNext, _ := savings.read(next.Token("savings"))

	fmt.Println(savings.write(slow.Token("savings"), seenBySlow+10))
	fmt.Println(savings.write(next.Token("savings"), seenByNext+20))
	fmt.Println(savings.balance)
	// Output:
	// stale token
	// <nil>
	// 120
}

func ExampleLocker_AcquireWith() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	locks, _ := lock.New(st, lock.Config{})
	defer func() { _ = locks.ReleaseAll(ctx) }()

	call := lock.Request{
		Shared:  []string{"prices"},
		Permits: []lock.Permit{{Key: "partner", Weight: 1, Limit: 2}},
		NoWait:  true,
	}
	for range 3 {
		_, err := locks.AcquireWith(ctx, call)
		fmt.Println(err)
	}
	// Output:
	// <nil>
	// <nil>
	// busy: "partner" is held or has a queue
}

func ExampleLocker_Lead() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	locks, _ := lock.New(st, lock.Config{})

	err := locks.Lead(ctx, "scheduler", "10.0.0.7:8080", func(ctx context.Context, term int64) error {
		for leader, err := range locks.Observe(ctx, "scheduler") { // in any process
			fmt.Println(leader.Value, leader.Term == term)
			return err
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// 10.0.0.7:8080 true
	// <nil>
}

func ExampleLocker_Observe() {
	ctx := context.Background()
	redis, _ := miniredis.Run() // in place of a real Redis, so that this runs anywhere
	defer redis.Close()
	st, _ := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	defer func() { _ = st.Close() }()
	locks, _ := lock.New(st, lock.Config{})

	// Whoever holds the key exclusively is its leader. Usually that is another process, in Lead.
	lease, _ := locks.AcquireWith(ctx, lock.Request{Keys: []string{"scheduler"}, Owner: "10.0.0.7:8080"})

	for leader, err := range locks.Observe(ctx, "scheduler") {
		if err != nil {
			fmt.Println(err)
			break // or continue, to wait out an outage
		}
		if !leader.Exists() {
			fmt.Println("nobody leads")
			break
		}
		fmt.Println(leader.Value, "leads")
		_ = lease.Release(ctx)
	}
	// Output:
	// 10.0.0.7:8080 leads
	// nobody leads
}

func ExampleNewQuorum() {
	ctx := context.Background()
	var nodes []*miniredis.Miniredis // in place of three independent Redis servers
	var clients []*redis.Client
	for range 3 {
		node, _ := miniredis.Run()
		defer node.Close()
		client := redis.NewClient(&redis.Options{Addr: node.Addr()})
		defer func() { _ = client.Close() }()
		nodes = append(nodes, node)
		clients = append(clients, client)
	}
	locks, _ := lock.NewQuorum(clients, lock.QuorumConfig{})

	nodes[0].SetError("LOADING") // two of three are still a majority
	err := locks.Do(ctx, []string{"report"}, func(_ context.Context, lease *lock.Lease) error {
		fmt.Println("holding", lease.Keys())
		return nil
	})
	fmt.Println(err)

	nodes[1].SetError("LOADING")
	_, err = locks.TryAcquire(ctx, "report")
	fmt.Println("no majority:", errors.Is(err, store.ErrUnavailable))
	// Output:
	// holding [report]
	// <nil>
	// no majority: true
}
