// Package losses finds the namespaces and sequences that are stopped, and words what is known of them.
//
// It reads their histories, and not a list of them: no script could keep one across the slots of a Cluster,
// and Redis might lose it along with the rest.
package losses

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/model"
)

const (
	// scanCount is about how many keys one SCAN looks at, and how many histories one pipeline reads.
	scanCount = 1000
	// scansInLook bounds what one look of a [Watch] costs each primary, whatever else that Redis holds.
	scansInLook = 20
	keyEnd      = "}:history"
)

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Find returns all that is stopped: the namespaces and then the sequences, each in order of name.
func Find(ctx context.Context, e *engine.Engine) ([]model.Stopped, error) {
	return NewWatch(e).look(ctx, math.MaxInt)
}

// Watch is [Find] for one who asks again and again. It is not safe for concurrent looks.
type Watch struct {
	engine *engine.Engine

	mu      sync.Mutex
	cursors map[string]uint64 // by the address of a primary
	// suspects are the keys of the histories to read: those just scanned, and those that were stopped at the last look.
	suspects map[string]bool
}

// NewWatch knows of nothing yet.
func NewWatch(e *engine.Engine) *Watch {
	return &Watch{engine: e, cursors: map[string]uint64{}, suspects: map[string]bool{}}
}

// Look scans the next part of each primary's keys. It returns what is stopped there, or still is from earlier looks.
func (w *Watch) Look(ctx context.Context) ([]model.Stopped, error) { return w.look(ctx, scansInLook) }

func (w *Watch) look(ctx context.Context, maxScans int) (found []model.Stopped, _ error) {
	scanErr := redisenv.EachWithKeys(ctx, w.engine.Client(), func(ctx context.Context, node *redis.Client) error {
		return w.scan(ctx, node, maxScans)
	})
	for keys := range slices.Chunk(slices.Collect(maps.Keys(w.suspects)), scanCount) {
		some, err := w.read(ctx, keys)
		found = append(found, some...)
		if err != nil {
			return found, err
		}
	}
	slices.SortFunc(found, func(a, b model.Stopped) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Namespace, b.Namespace))
	})
	return found, scanErr
}

func (w *Watch) keyStart() string { return w.engine.Options().Prefix + ":{" }

func (w *Watch) scan(ctx context.Context, node *redis.Client, maxScans int) error {
	address := node.Options().Addr
	w.mu.Lock()
	cursor := w.cursors[address]
	w.mu.Unlock()
	for range maxScans {
		keys, next, err := node.Scan(ctx, cursor, escapeGlob.Replace(w.keyStart())+"*"+keyEnd, scanCount).Result()
		if err != nil {
			return err
		}
		cursor = next
		w.mu.Lock()
		w.cursors[address] = cursor
		for _, key := range keys {
			w.suspects[key] = true
		}
		w.mu.Unlock()
		if cursor == 0 {
			break
		}
	}
	return nil
}

// read clears the suspects that are not stopped.
func (w *Watch) read(ctx context.Context, keys []string) (found []model.Stopped, failure error) {
	pipe := w.engine.Client().Pipeline()
	records := make([]*redis.StringCmd, len(keys))
	for i, key := range keys {
		records[i] = pipe.HGet(ctx, key, "stopped")
	}
	_, _ = pipe.Exec(ctx) // each command has its own error
	for i, record := range records {
		switch err := record.Err(); {
		case errors.Is(err, redis.Nil):
			delete(w.suspects, keys[i])
		case err != nil:
			failure = err
		default:
			found = append(found, w.stoppedAt(keys[i], record.Val()))
		}
	}
	return found, failure
}

func (w *Watch) stoppedAt(key, record string) model.Stopped {
	kind, escaped, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(key, w.keyStart()), keyEnd), ":")
	name, _ := url.PathUnescape(escaped) // firstcome escaped it
	loss := engine.ReadLoss(codec.FieldsOf(record))
	if kind == lua.Ticket.Kind {
		return model.Stopped{Sequence: name, Loss: loss}
	}
	return model.Stopped{Namespace: name, Loss: loss}
}

// Subject names a namespace or a sequence, whichever is not empty.
func Subject(namespace, sequence string) string {
	if sequence != "" {
		return fmt.Sprintf("the sequence %q", sequence)
	}
	return fmt.Sprintf("the namespace %q", namespace)
}

// Fact says what is stopped, and why.
func Fact(s model.Stopped) string {
	return fmt.Sprintf("%s is stopped. %s", Subject(s.Namespace, s.Sequence), s.Loss)
}

// Cure says what to do about it.
func Cure(s model.Stopped) string {
	command := fmt.Sprintf("firstcome accept-loss --namespace %q", s.Namespace)
	if s.Sequence != "" {
		command = fmt.Sprintf("firstcome accept-loss --sequence %q", s.Sequence)
	}
	if s.Loss.Cause == model.LossSealed {
		return "Use the other Redis, or to call the move off, run: " + command
	}
	return "Compare it with your own records, and then run: " + command
}

// Failed returns an audit as it is for something that is stopped.
func Failed(audit model.Audit, s model.Stopped) model.Audit {
	audit.OK = false
	audit.Loss = &s.Loss
	audit.Problems = slices.Concat([]string{Fact(s) + " " + Cure(s)}, audit.Problems)
	return audit
}
