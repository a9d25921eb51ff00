package engine

import (
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// skipped is the reply to a batch that ran none of its calls, because the one before it left some out.
const skipped = "skipped"

// request is one script call. lua/core/store/context.lua describes its arguments.
type request struct {
	script *script
	// args is the whole command. It holds pointers, which go into an interface without allocating.
	args []any
	// steps is how many calls it carries.
	steps int
	// ARGV[1], ARGV[2] and ARGV[4].
	first    writeProbe
	notAfter string
	link     string
	// expires is notAfter on our own clock.
	expires time.Time

	// The latest attempt has brought one of these two.
	text   string
	failed *failure
	// mayHaveRun is set once Redis may have run the script without our hearing of it.
	mayHaveRun bool
}

// answered returns how many of the first calls have a reply.
func (r *request) answered() int {
	if r.failed != nil || r.text == skipped {
		return 0
	}
	return min(strings.Count(r.text, codec.StepSeparator)+1, r.steps)
}

func (r *request) isWhole() bool { return r.answered() == r.steps }

// lead lets a chained request run without looking for the one before it, which is known to have run whole.
// Redis may have lost that one in a failover, and this one would then never have its turn.
func (r *request) lead() {
	if r.link != "" {
		r.link = "0 " + r.first.text
	}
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
	r := &request{script: s, args: make([]any, 0, len(keys)+size+7)}
	r.args = append(r.args, "evalsha", &s.hash, len(keys))
	for i := range keys {
		r.args = append(r.args, &keys[i])
	}
	r.args = append(r.args, &r.first, &r.notAfter, &e.subscriber.channel, &r.link)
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
		if text, ok := argument.(*string); ok && text != &r.link {
			r.args[i] = *text
		}
	}
}

func (r *request) add(step *codec.Step) {
	r.steps++
	r.args = append(r.args, &step.Name)
	for i := range step.Args {
		r.args = append(r.args, &step.Args[i])
	}
}
