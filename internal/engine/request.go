package engine

import (
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// minRun is the length from which a run saves more than it costs to set up.
const minRun = 8

// request is one script call. lua/core/context.lua describes its arguments.
type request struct {
	engine  *Engine
	script  *script
	slotKey string
	// args is the whole command. It holds pointers, which go into an interface without allocating.
	args []any
	// ARGV[1] and ARGV[2].
	first    writeProbe
	notAfter string
	// expires is notAfter on our own clock.
	expires time.Time
	// acknowledged asks for a wait for replicas.
	acknowledged bool
	// mayHaveRun is set once Redis may have run the script without our hearing of it.
	mayHaveRun bool
}

// writeProbe is an argument that notices being written to a connection,
// which tells a call that never left from one whose reply was lost.
type writeProbe struct {
	text    string
	written bool
}

func (p *writeProbe) MarshalBinary() ([]byte, error) {
	p.written = true
	return []byte(p.text), nil
}

// newRequest makes room for size more arguments.
func newRequest(e *Engine, s *script, keys []string, size int) *request {
	r := &request{engine: e, script: s, slotKey: keys[0], args: make([]any, 0, len(keys)+size+6)}
	r.args = append(r.args, "evalsha", &s.hash, len(keys))
	for i := range keys {
		r.args = append(r.args, &keys[i])
	}
	r.args = append(r.args, &r.first, &r.notAfter, &e.subscriber.channel)
	return r
}

// includeSource has the request carry the whole script, for a Redis that does not know its hash.
func (r *request) includeSource() {
	r.args[0] = "eval"
	r.args[1] = &r.script.Source
}

// copyArguments makes the request independent of its calls, which may be reused once they are answered.
func (r *request) copyArguments() {
	for i, argument := range r.args {
		if text, ok := argument.(*string); ok {
			r.args[i] = *text
		}
	}
}

func (r *request) add(step *codec.Step) {
	r.args = append(r.args, &step.Name)
	for i := range step.Args {
		r.args = append(r.args, &step.Args[i])
	}
}

// addBatch adds calls in order, with like neighbours as runs.
func (r *request) addBatch(batch []*call) {
	for len(batch) > 0 {
		like := batch[:countLike(batch)]
		batch = batch[len(like):]
		if len(like) >= minRun {
			r.addRun(like)
			continue
		}
		for _, c := range like {
			r.add(&c.step)
		}
	}
}

// countLike returns how many of the first calls could be one run.
func countLike(batch []*call) int {
	first := &batch[0].step
	if first.Shared == 0 {
		return 1
	}
	for i, c := range batch {
		if c.step.Name != first.Name || !slices.Equal(c.step.Args[:first.Shared], first.Args[:first.Shared]) {
			return i
		}
	}
	return len(batch)
}

// addRun adds the shared arguments once, and then a column for each of the others.
func (r *request) addRun(run []*call) {
	first := &run[0].step
	r.args = append(r.args, "*", &first.Name, len(run))
	for i := range first.Shared {
		r.args = append(r.args, &first.Args[i])
	}
	for i := first.Shared; i < len(first.Args); i++ {
		for _, c := range run {
			r.args = append(r.args, &c.step.Args[i])
		}
	}
}
