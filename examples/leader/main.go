// Command leader runs a job every second in only one of its copies, until it gets SIGINT or SIGTERM.
// Run several at once, and stop or kill the leader: the copy that has waited longest takes over.
//
//	go run ./examples/leader -redis redis://127.0.0.1:6379 -name a
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

const key = "scheduler"

func main() {
	url := flag.String("redis", "redis://127.0.0.1:6379", "the Redis to use")
	name := flag.String("name", "", "what observers see while this copy leads, such as its address")
	flag.Parse()
	if err := run(*url, *name); err != nil {
		log.Fatal(err)
	}
}

func run(url, name string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	st, err := store.Open(ctx, url, store.Config{})
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	// A leader that dies is replaced after at most the TTL.
	locks, err := lock.New(st, lock.Config{TTL: 5 * time.Second})
	if err != nil {
		return err
	}
	for {
		log.Print("waiting to lead")
		err := locks.Lead(ctx, key, name, schedule)
		if ctx.Err() != nil {
			return nil
		}
		if !errors.Is(err, lock.ErrLost) {
			return err
		}
		log.Print("no longer the leader: ", err)
	}
}

// schedule must return once ctx ends, as another copy may then lead.
func schedule(ctx context.Context, term int64) error {
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for ctx.Err() == nil {
		// A real job sends the term with each write, and its database refuses a lower one than it has seen.
		log.Printf("running the job in term %d", term)
		select {
		case <-ticks.C:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
