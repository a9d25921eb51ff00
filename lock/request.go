package lock

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	maxKeys     = 256
	maxKeyBytes = 1024
	maxLimit    = 1_000_000_000
)

// Request asks for keys in any mix of modes. They are granted together, in one order and from one queue for each key.
type Request struct {
	// Keys are exclusive.
	Keys []string
	// Shared keys are held together with any number of other readers.
	Shared  []string
	Permits []Permit
	// TTL and Owner are by default those of the [Config].
	TTL   time.Duration
	Owner string
	// MaxHold, if set, ends the lease as lost that long after its grant, even if its process hangs.
	MaxHold time.Duration
	// MinHold, if set, keeps the keys taken for that long after the grant, even if the lease is released.
	MinHold time.Duration
	// NoWait gives [ErrBusy] rather than queue.
	NoWait bool
}

// Permit asks for Weight out of a key's Limit. It fits if the total stays within its own Limit and
// that of every present holder, so callers may disagree about the Limit, as in a rolling deploy.
type Permit struct {
	Key           string
	Weight, Limit int
}

// demand is how a key is wanted. The weight 0 is exclusive, and only permits have a limit.
type demand struct{ weight, limit int }

// terms is a checked Request.
type terms struct {
	keys []string // in lock order
	// demands has one for each key, or is nil if they are all exclusive.
	demands          []demand
	ttl              time.Duration
	owner            string
	maxHold, minHold time.Duration
}

func (t *terms) isBounded() bool { return t.maxHold > 0 || t.minHold > 0 }

// firstTerm is how long a grant lasts unless it is renewed.
func (t *terms) firstTerm() time.Duration { return min(t.ttl, cmp.Or(t.maxHold, t.ttl)) }

// isPlain reports whether the lease is just exclusive, which every backend and release can grant.
func (t *terms) isPlain() bool { return t.demands == nil && !t.isBounded() }

func (t *terms) weightsAndLimits() (weights, limits []string) {
	for i := range t.keys {
		var d demand
		if t.demands != nil {
			d = t.demands[i]
		}
		weights = append(weights, codec.Int(int64(d.weight)))
		limits = append(limits, codec.Int(int64(d.limit)))
	}
	return weights, limits
}

func (r *Request) check(config *Config) (t terms, err error) {
	t.ttl = cmp.Or(r.TTL, config.TTL)
	t.owner = cmp.Or(r.Owner, config.Owner)
	t.maxHold = r.MaxHold
	t.minHold = r.MinHold
	if len(r.Shared)+len(r.Permits) == 0 {
		t.keys = slices.Compact(slices.Sorted(slices.Values(r.Keys)))
		err = checkKeys("keys", t.keys)
	} else {
		t.keys, t.demands, err = r.mixedKeys()
	}
	if err == nil && (len(t.keys) == 0 || len(t.keys) > maxKeys) {
		err = fault.Field("keys", "must name between 1 and %d keys, not %d", maxKeys, len(t.keys))
	}
	return t, cmp.Or(err, check.TTL(t.ttl), checkOwner(t.owner), r.checkBounds())
}

func checkKeys(field string, keys []string) error {
	for _, key := range keys {
		if err := check.Text(field, key, maxKeyBytes); err != nil {
			return err
		}
	}
	return nil
}

func (r *Request) checkBounds() error {
	if r.MaxHold != 0 {
		if err := check.Range("max_hold", r.MaxHold, check.MinTTL, maxBound); err != nil {
			return err
		}
	}
	if r.MaxHold != 0 && r.MinHold > r.MaxHold {
		return fault.Field("min_hold", "must not be longer than max_hold")
	}
	return check.Range("min_hold", r.MinHold, 0, maxBound)
}

// maxBound lets a monthly job run once.
const maxBound = 31 * 24 * time.Hour

func (r *Request) mixedKeys() (keys []string, demands []demand, err error) {
	byKey := map[string]demand{}
	want := func(field, key string, d demand) {
		err = cmp.Or(err, check.Text(field, key, maxKeyBytes))
		if earlier, named := byKey[key]; named && earlier != d && err == nil {
			err = fault.Field(field, "names %.100q, which the request also has in another mode or weight", key)
		}
		byKey[key] = d
	}
	for _, key := range r.Keys {
		want("keys", key, demand{})
	}
	for _, key := range r.Shared {
		want("shared", key, demand{weight: 1})
	}
	for _, p := range r.Permits {
		err = cmp.Or(err, p.check())
		want("permits", p.Key, demand{p.Weight, p.Limit})
	}
	keys = slices.Sorted(maps.Keys(byKey))
	for _, key := range keys {
		demands = append(demands, byKey[key])
	}
	return keys, demands, err
}

func (p Permit) check() error {
	if p.Limit < 1 || p.Limit > maxLimit {
		return fault.Field("permits", "gives %.100q the limit %d, which must be from 1 to %d", p.Key, p.Limit,
			maxLimit)
	}
	if p.Weight < 1 || p.Weight > p.Limit {
		return fault.Field("permits", "gives %.100q the weight %d, which must be from 1 to its limit, %d",
			p.Key, p.Weight, p.Limit)
	}
	return nil
}
