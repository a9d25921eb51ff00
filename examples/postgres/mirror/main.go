// Command mirror copies the event feed into PostgreSQL, exactly once across crashes.
// Each batch of events commits together with the cursor that follows it.
//
//	go run ./examples/postgres/mirror -redis redis://127.0.0.1:6379 -postgres postgres:///shop
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

const schema = `
CREATE TABLE IF NOT EXISTS feed (one boolean PRIMARY KEY DEFAULT true, after text NOT NULL);
ALTER TABLE feed ADD COLUMN IF NOT EXISTS mark text NOT NULL DEFAULT '';
INSERT INTO feed (after) VALUES ('0') ON CONFLICT DO NOTHING;
CREATE TABLE IF NOT EXISTS coupon_events (
	id bigint PRIMARY KEY, type text NOT NULL, at timestamptz NOT NULL, code text NOT NULL);
CREATE TABLE IF NOT EXISTS coupons (
	campaign text, code text, user_id text NOT NULL, rank bigint NOT NULL, state text NOT NULL, order_id text NOT NULL,
	PRIMARY KEY (campaign, code))`

const upsert = `
INSERT INTO coupons VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (campaign, code) DO UPDATE SET user_id = $3, rank = $4, state = $5, order_id = $6`

func main() {
	redisURL := flag.String("redis", "redis://127.0.0.1:6379", "the Redis to read")
	postgresURL := flag.String("postgres", "", "the database to fill")
	flag.Parse()
	log.Fatal(run(context.Background(), *redisURL, *postgresURL))
}

func run(ctx context.Context, redisURL, postgresURL string) error {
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
	_, err = db.Exec(ctx, schema)
	for err == nil {
		err = copyNext(ctx, issuer, db)
	}
	return err
}

func copyNext(ctx context.Context, issuer *coupon.Issuer, db *pgx.Conn) error {
	var after, mark string
	if err := db.QueryRow(ctx, `SELECT after, mark FROM feed`).Scan(&after, &mark); err != nil {
		return err
	}
	// The mark makes this fail, rather than skip events, if Redis is restored from a backup.
	events, err := issuer.Events(ctx, coupon.EventQuery{After: after, Mark: mark, Wait: 30 * time.Second})
	if err != nil || len(events) == 0 {
		return err
	}
	last := events[len(events)-1]
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		// If a second mirror has moved the cursor, it has copied these events too.
		moved, err := tx.Exec(ctx, `UPDATE feed SET after = $1, mark = $2 WHERE after = $3`, last.ID, last.Mark, after)
		if err != nil || moved.RowsAffected() == 0 {
			return err
		}
		var batch pgx.Batch
		for _, event := range events {
			if c := event.Coupon; c != nil {
				batch.Queue(`INSERT INTO coupon_events VALUES ($1, $2, $3, $4)`, event.ID, event.Type, event.At, c.Code)
				batch.Queue(upsert, c.Campaign, c.Code, c.User, c.Rank, c.State, c.Order)
			}
		}
		fmt.Println("copying through", last.ID)
		return tx.SendBatch(ctx, &batch).Close()
	})
}
