// Package outbox is a durable buffer of writes, for programs that run unattended.
//
// A write and its idempotency key are synced to disk before anything is sent.
// Writes are then delivered one at a time, in order, through any outage or
// restart, and each takes effect once. One that the server refuses is set aside.
//
// It takes only new tickets and requests for coupons: their receipts last as
// long as their records, where others expire after a day.
package outbox

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	format        = "1"
	openTimeout   = time.Second
	maxEntryBytes = 512 << 10
	maxPending    = 10_000_000
)

var metaBucket, pendingBucket, refusedBucket = []byte("meta"), []byte("pending"), []byte("refused")

// Entry is one write: a ticket for a sequence, or a request for coupons.
type Entry struct {
	// ID rises in the order of adding.
	ID       uint64              `json:"id"`
	Key      string              `json:"key"`
	AddedAt  time.Time           `json:"added_at"`
	Sequence string              `json:"sequence,omitzero"`
	Ticket   *wire.TicketRequest `json:"ticket,omitzero"`
	Issue    *wire.IssueRequest  `json:"issue,omitzero"`
	// Refusal is why it was set aside.
	Refusal *wire.Problem `json:"refusal,omitzero"`
}

// Outbox is one file, which one process has open. It is safe for concurrent use.
type Outbox struct {
	db         *bbolt.DB
	added      chan struct{}
	delivering chan struct{} // held by whoever is sending, as two senders would break the order
}

// Open opens or creates the file.
func Open(path string) (*Outbox, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: openTimeout})
	if errors.Is(err, bbolterrors.ErrTimeout) {
		return nil, fmt.Errorf("another process has the outbox %s open", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the outbox %s: %w", path, err)
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, pendingBucket, refusedBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		if stored := tx.Bucket(metaBucket).Get([]byte("format")); stored != nil && string(stored) != format {
			return fmt.Errorf("the outbox %s has format %s and this build reads format %s", path, stored, format)
		}
		return tx.Bucket(metaBucket).Put([]byte("format"), []byte(format))
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Outbox{db: db, added: make(chan struct{}, 1), delivering: make(chan struct{}, 1)}, nil
}

// Close closes the file. End [Outbox.Run] first.
func (o *Outbox) Close() error { return o.db.Close() }

// AddTicket stores a new ticket for delivery. An empty key is made up. Give
// your own, such as an order number, if the program might add the same write twice.
func (o *Outbox) AddTicket(sequence string, req wire.TicketRequest, key string) (Entry, error) {
	if err := check.Name("sequence", sequence); err != nil {
		return Entry{}, err
	}
	return o.add(Entry{Sequence: sequence, Ticket: &req, Key: key}, nil)
}

// AddIssue stores a request for coupons, as [Outbox.AddTicket] does a ticket.
// It goes to the namespace of the client that delivers it.
func (o *Outbox) AddIssue(req wire.IssueRequest, key string) (Entry, error) {
	return o.add(Entry{Issue: &req, Key: key}, nil)
}

func (o *Outbox) add(e Entry, refusedAs []byte) (Entry, error) {
	if err := check.IdempotencyKey(e.Key); err != nil {
		return Entry{}, err
	}
	e.Key, e.AddedAt, e.Refusal = cmp.Or(e.Key, rand.Text()), time.Now().UTC(), nil
	err := o.db.Update(func(tx *bbolt.Tx) (err error) {
		pending := tx.Bucket(pendingBucket)
		if e.ID, err = pending.NextSequence(); err != nil {
			return err
		}
		if oldest, _ := pending.Cursor().First(); oldest != nil && e.ID-binary.BigEndian.Uint64(oldest) >= maxPending {
			return fault.New(fault.Overloaded, "the outbox already holds %d writes", maxPending)
		}
		if refusedAs != nil {
			err = tx.Bucket(refusedBucket).Delete(refusedAs)
		}
		return cmp.Or(err, put(pending, e))
	})
	select {
	case o.added <- struct{}{}:
	default:
	}
	return e, err
}

func keyOf(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

func put(bucket *bbolt.Bucket, e Entry) error {
	text, err := json.Marshal(e, jsontext.PreserveRawStrings(true))
	if err != nil {
		return fault.Wrap(fault.Field("request", "cannot be written as JSON"), err)
	}
	if len(text) > maxEntryBytes && e.Refusal == nil {
		return fault.Oversize("request", maxEntryBytes)
	}
	return bucket.Put(keyOf(e.ID), text)
}

func (o *Outbox) list(bucket []byte, after uint64, limit int) (entries []Entry, err error) {
	err = o.db.View(func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(bucket).Cursor()
		for key, text := cursor.Seek(keyOf(after + 1)); key != nil && len(entries) < limit; key, text = cursor.Next() {
			entries = append(entries, Entry{})
			if err := json.Unmarshal(text, &entries[len(entries)-1]); err != nil {
				return err
			}
		}
		return nil
	})
	return entries, err
}

// Pending returns up to 1,000 undelivered writes that follow an ID, or 0, oldest first.
func (o *Outbox) Pending(after uint64) ([]Entry, error) {
	return o.list(pendingBucket, after, check.MaxPageItems)
}

// Refused returns the writes that were set aside, as [Outbox.Pending] does. They stay until retried or dismissed.
func (o *Outbox) Refused(after uint64) ([]Entry, error) {
	return o.list(refusedBucket, after, check.MaxPageItems)
}

// Retry puts a refused write at the end of the outbox, under the same key.
func (o *Outbox) Retry(refused Entry) (Entry, error) { return o.add(refused, keyOf(refused.ID)) }

// Dismiss forgets a refused write.
func (o *Outbox) Dismiss(refused Entry) error {
	return o.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(refusedBucket).Delete(keyOf(refused.ID)) })
}
