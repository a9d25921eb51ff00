// Command issuewith issues a coupon and inserts it into PostgreSQL as one act,
// with the fencing token keeping out a holder that was paused past its lease.
//
//	go run ./examples/postgres/issuewith -redis redis://127.0.0.1:6379 -postgres postgres:///shop \
//		-campaign spring -user u1 -key order-7
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

const schema = `
CREATE TABLE IF NOT EXISTS fences (campaign text PRIMARY KEY, token bigint NOT NULL);
CREATE TABLE IF NOT EXISTS wallet (code text PRIMARY KEY, user_id text NOT NULL, rank bigint NOT NULL)`

const fence = `INSERT INTO fences VALUES ($1, $2)
	ON CONFLICT (campaign) DO UPDATE SET token = $2 WHERE fences.token <= $2`

func main() {
	redisURL := flag.String("redis", "redis://127.0.0.1:6379", "the Redis to use")
	postgresURL := flag.String("postgres", "", "the database to write")
	campaign, user := flag.String("campaign", "", "the campaign"), flag.String("user", "", "the user")
	key := flag.String("key", "", "the idempotency key; run again with it after any failure")
	flag.Parse()
	req := coupon.Request{User: *user, Campaigns: []string{*campaign}, IdempotencyKey: *key}
	if err := run(context.Background(), *redisURL, *postgresURL, req); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, redisURL, postgresURL string, req coupon.Request) error {
	st, err := store.Open(ctx, redisURL, store.Config{})
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	issuer, err := coupon.New(st, coupon.Config{})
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
	grant, err := issuer.IssueWith(ctx, req, func(ctx context.Context, grant coupon.Grant) error {
		return insert(ctx, db, grant)
	})
	if err == nil {
		fmt.Println("rank", grant.Coupons[0].Rank, "replayed", grant.Replayed)
	}
	return err
}

func insert(ctx context.Context, db *pgx.Conn, grant coupon.Grant) error {
	c := grant.Coupons[0]
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if passed, err := tx.Exec(ctx, fence, c.Campaign, grant.Token); err != nil {
		return err
	} else if passed.RowsAffected() == 0 {
		return errors.New("a later holder has written, so this token is stale")
	}
	// A retry after a crash brings the same code, which may be there already.
	const add = `INSERT INTO wallet VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	if _, err := tx.Exec(ctx, add, c.Code, c.User, c.Rank); err != nil {
		return err
	}
	if err := tx.Commit(context.WithoutCancel(ctx)); err != nil {
		// Returning an error would say that nothing committed, and that is not
		// known. A panic leaves the coupon pending for a retry to settle.
		panic(err)
	}
	return nil
}
