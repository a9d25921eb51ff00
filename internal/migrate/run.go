package migrate

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

// yield is how long a process stands back when another has stored a page first, so that few pages are read in vain.
const yield = 100 * time.Millisecond

// Progress is told how many records have been converted, by any process, out of how many. It may be nil.
type Progress func(done, total int64)

// Run brings scopes to this build's format, one after another. It changes none unless all have a format that it knows,
// and their nodes have the memory for all. A failure of Redis gives [fault.Unavailable], and running it again goes on.
func Run(ctx context.Context, scopes []Scope, progress Progress) error {
	err := run(ctx, scopes, progress)
	if _, isOurs := errors.AsType[*fault.Error](err); err == nil || isOurs {
		return err
	}
	return fault.Wrap(fault.New(fault.Unavailable, "the migration of the data did not finish"), err)
}

func run(ctx context.Context, scopes []Scope, progress Progress) error {
	jobs, err := prepare(ctx, scopes)
	if err != nil {
		return err
	}
	var done, total int64
	for _, j := range jobs {
		total += j.records
	}
	for _, j := range jobs {
		report := func(left int64) {
			if progress != nil {
				progress(done+max(j.records-left, 0), total)
			}
		}
		if err := j.scope.migrate(ctx, report); err != nil {
			return err
		}
		done += j.records
	}
	return nil
}

// job is a scope that needs converting, and how many of its records do.
type job struct {
	scope   Scope
	records int64
}

// prepare makes every check that comes before the first change.
func prepare(ctx context.Context, scopes []Scope) ([]job, error) {
	var jobs []job
	nodes := map[string]*redis.Client{}
	growth := map[string]int64{}
	for _, s := range scopes {
		m, err := s.readMeta(ctx)
		if err != nil {
			return nil, err
		}
		var left remainder
		switch m.state() {
		case Current:
			continue
		case Later:
			return nil, laterFormat(m)
		case Begun:
			left, err = s.measure(ctx, s.aside)
		case Earlier:
			left, err = s.measure(ctx, s.key)
			address := s.Node.Options().Addr
			nodes[address] = s.Node
			growth[address] += left.growth
		}
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{scope: s, records: left.records})
	}
	for address, node := range nodes {
		if err := checkMemory(ctx, node, growth[address]); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func laterFormat(m meta) error {
	return fault.New(fault.Unsupported, "the stored data has format %d and this build reads format %d; "+
		"upgrade firstcome", m.format, lua.Format)
}

// remainder is what a scope has yet to convert.
type remainder struct {
	records, growth int64
	// next is the first pass that has any records, or nil.
	next *pass
}

// measure counts the records of each pass, in the key that place gives for its hash.
func (s Scope) measure(ctx context.Context, place func(hash string) string) (remainder, error) {
	passes := plans[s.Kind].passes
	pipe := s.Node.Pipeline()
	sizes := make([]*redis.IntCmd, len(passes))
	for i, p := range passes {
		sizes[i] = pipe.HLen(ctx, place(p.hash))
	}
	_, err := pipe.Exec(ctx)
	var left remainder
	for i, size := range sizes {
		left.records += size.Val()
		left.growth += size.Val() * (tableBytes + passes[i].growth)
		if left.next == nil && size.Val() > 0 {
			left.next = &passes[i]
		}
	}
	return left, err
}

// migrate takes the next step until the scope has this build's format, whoever takes the last.
func (s Scope) migrate(ctx context.Context, report func(left int64)) error {
	m := migration{Scope: s, report: report, cursors: map[string]uint64{}}
	for {
		// This comes before all that a step reads. If the step's script finds the same stamp, none of that has changed.
		found, err := s.readMeta(ctx)
		if err != nil {
			return err
		}
		var advanced bool
		switch found.state() {
		case Current:
			report(0)
			return nil
		case Later:
			return laterFormat(found)
		case Earlier:
			advanced, err = m.begin(ctx)
		case Begun:
			advanced, err = m.advance(ctx, found)
		}
		if err != nil {
			return err
		}
		if !advanced && !backoff.Sleep(ctx, yield) {
			return context.Cause(ctx)
		}
	}
}

// migration is one process's work on one scope.
type migration struct {
	Scope
	report  func(left int64)
	cursors map[string]uint64 // by hash
}

var begin = redis.NewScript(lua.BeginMigration)

func (m migration) begin(ctx context.Context) (bool, error) {
	var keys []string
	for _, p := range plans[m.Kind].passes {
		keys = append(keys, m.key(p.hash), m.aside(p.hash))
	}
	begun, err := begin.Run(ctx, m.Node, keys, lua.Format, newStamp()).Bool()
	if redis.IsOOMError(err) {
		return false, fault.New(fault.Unsupported, "%s; raise maxmemory", tooLittleMemory)
	}
	return begun, err
}

// advance converts one page, or ends the migration if none is left.
func (m migration) advance(ctx context.Context, found meta) (bool, error) {
	left, err := m.measure(ctx, m.aside)
	if err != nil {
		return false, err
	}
	m.report(left.records)
	if left.next == nil {
		converted := plans[m.Kind].meta(fieldsOf(found.record))
		converted[0] = strconv.Itoa(lua.Format)
		last := page{scope: m.Scope, hash: "main"}
		dropWakes(&last)
		return last.store(ctx, found.text, converted.String())
	}
	p, cursor, err := m.readPage(ctx, left.next.hash, m.cursors[left.next.hash])
	if err != nil {
		return false, err
	}
	m.cursors[p.hash] = cursor
	if err := left.next.convert(ctx, p); err != nil {
		return false, err
	}
	return p.store(ctx, found.text, newStamp()+found.record)
}
