// Command transfer moves money between two accounts in PostgreSQL under a lock on both.
// It reads, decides and writes in separate transactions, as one would around a call to another service,
// so only the tokens keep a paused holder out. An account that is new starts with 100.
//
//	go run ./examples/postgres/transfer -postgres postgres:///bank -from savings -to rent -amount 30
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

const (
	// The advisory lock is for two first runs at once.
	schema = `SELECT pg_advisory_xact_lock(1);
		CREATE TABLE IF NOT EXISTS accounts (id text PRIMARY KEY, balance bigint NOT NULL, token bigint NOT NULL)`

	// Reading records the token. From then on no earlier holder can write, so what was read stays true.
	read = `INSERT INTO accounts VALUES ($1, 100, $2)
		ON CONFLICT (id) DO UPDATE SET token = $2 WHERE accounts.token <= $2 RETURNING balance`

	// A write counts only if no later holder has read since.
	write = `UPDATE accounts SET balance = $3 WHERE id = $1 AND token = $2`
)

var errStale = errors.New("a later holder has the account, so this token is stale; nothing was moved")

type transfer struct {
	from, to string
	amount   int64
	think    time.Duration
}

func main() {
	redisURL := flag.String("redis", "redis://127.0.0.1:6379", "the Redis that holds the locks")
	postgresURL := flag.String("postgres", "", "the database of accounts")
	var t transfer
	flag.StringVar(&t.from, "from", "", "the account to take from")
	flag.StringVar(&t.to, "to", "", "the account to add to")
	flag.Int64Var(&t.amount, "amount", 0, "how much")
	flag.DurationVar(&t.think, "think", 0, "a pause between reading and writing, in which to try stopping the process")
	flag.Parse()
	if t.from == "" || t.to == "" || t.from == t.to || t.amount <= 0 {
		log.Fatal("give two different accounts, and an amount above 0")
	}
	if err := run(context.Background(), *redisURL, *postgresURL, t); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, redisURL, postgresURL string, t transfer) error {
	st, err := store.Open(ctx, redisURL, store.Config{})
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	locks, err := lock.New(st, lock.Config{Namespace: "accounts"})
	if err != nil {
		return err
	}
	db, err := pgx.Connect(ctx, postgresURL)
	if err != nil {
		return err
	}
	if _, err := db.Exec(ctx, schema); err != nil {
		return err
	}
	lease, err := locks.Acquire(ctx, t.from, t.to)
	if err != nil {
		return err
	}
	// The database has the last word, so a lease that turns out lost changes nothing about the outcome.
	defer func() { _ = lease.Release(ctx) }()
	return t.move(ctx, db, lease)
}

func (t transfer) move(ctx context.Context, db *pgx.Conn, lease *lock.Lease) error {
	balances := map[string]int64{}
	for _, id := range lease.Keys() {
		var balance int64
		err := db.QueryRow(ctx, read, id, lease.Token(id)).Scan(&balance)
		if errors.Is(err, pgx.ErrNoRows) {
			return errStale
		}
		if err != nil {
			return err
		}
		balances[id] = balance
	}
	fmt.Println("read", balances)
	time.Sleep(t.think)
	if balances[t.from] < t.amount {
		return errors.New("not enough money")
	}
	balances[t.from] -= t.amount
	balances[t.to] += t.amount
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		for _, id := range lease.Keys() {
			written, err := tx.Exec(ctx, write, id, lease.Token(id), balances[id])
			if err != nil {
				return err
			}
			if written.RowsAffected() == 0 {
				return errStale
			}
		}
		return nil
	})
}
