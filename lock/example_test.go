package lock_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func Example() {
	ctx := context.Background()
	st, done := redistest.Example() // in your program: store.Open(ctx, url, store.Config{})
	defer done()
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

// register is a resource that refuses a token lower than one it has seen. In
// SQL: UPDATE ... SET value = $1, token = $2 WHERE token <= $2.
type register struct {
	token int64
	value string
}

func (r *register) write(token int64, value string) error {
	if token < r.token {
		return errors.New("stale token")
	}
	r.token, r.value = token, value
	return nil
}

// A holder that was paused past its lease does not know that it has lost the key. The resource does.
func ExampleLease_Token() {
	ctx := context.Background()
	st, done := redistest.Example()
	defer done()
	locks, _ := lock.New(st, lock.Config{})
	var resource register

	slow, _ := locks.Acquire(ctx, "report")
	_ = slow.Release(ctx) // stands for the lease running out during a pause
	next, _ := locks.Acquire(ctx, "report")
	defer func() { _ = next.Release(ctx) }()

	fmt.Println(resource.write(next.Token("report"), "new"))
	fmt.Println(resource.write(slow.Token("report"), "old"))
	fmt.Println(resource.value)
	// Output:
	// <nil>
	// stale token
	// new
}
