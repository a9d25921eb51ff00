package unittest

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"

	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// newLocker runs the real lock on miniredis, a Redis in this process.
func newLocker(t *testing.T) *lock.Locker {
	quiet := store.Config{Logger: slog.New(slog.DiscardHandler)} // it would warn that nothing is persisted
	st, err := store.Open(t.Context(), "redis://"+miniredis.RunT(t).Addr(), quiet)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	locks, err := lock.New(st, lock.Config{TTL: 3 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	return locks
}

func TestOnlyOneProcessSends(t *testing.T) {
	locks := newLocker(t)
	sent, err := SendReport(t.Context(), locks, func(context.Context) error {
		// A context that is not the lease's stands for another process.
		sentTwice, err := SendReport(t.Context(), locks, func(context.Context) error { return nil })
		if sentTwice {
			t.Error("the report was sent twice")
		}
		return err
	})
	if !sent || err != nil {
		t.Fatalf("sent is %t, and the error is %v", sent, err)
	}
}

func TestSendingStopsWhenTheLockIsLost(t *testing.T) {
	locks := newLocker(t)
	_, err := SendReport(t.Context(), locks, func(ctx context.Context) error {
		// Breaking the lease stands for an outage.
		status, err := locks.Inspect(ctx, "report")
		if err != nil {
			return err
		}
		if _, err := locks.Break(ctx, lock.BreakRequest{Key: "report", Token: status.Token}); err != nil {
			return err
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, lock.ErrLost) {
		t.Fatalf("the error is %v", err)
	}
}
