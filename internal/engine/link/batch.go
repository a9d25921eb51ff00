package link

import (
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// batchLife is how long after it is made a batch may still run. The script remembers it for twice as long.
	batchLife = 30 * time.Second
	// skipped is the reply to a batch that ran none of its steps, because the one before it left some out.
	skipped = "skipped"
)

// Batch is the steps of one script call, and what has become of them. A read is a batch of one step.
// lua/core/store/context.lua describes the arguments. A batch must not be copied once it has begun.
type Batch struct {
	// Sent is when it first left, which is the earliest that it can have run.
	Sent time.Time
	// Failure is why the latest attempt brought no reply, or nil if it brought one.
	Failure *Failure
	// MayHaveRun is set once Redis may have run the script without our hearing of it.
	MayHaveRun bool

	script *script
	// args is the whole command. It holds pointers, which go into an interface without allocating.
	args  []any
	steps int
	// serial is the number of a batch of writes, and 0 for a read.
	serial int64
	// ARGV[1], ARGV[2], and ARGV[4] to ARGV[6].
	number              writeProbe
	notAfter            string
	chain, epoch, notes string
	// reply has the replies of the steps that ran.
	reply string
}

// writeProbe is an argument that notices being written to a connection,
// which tells a batch that never left from one whose reply was lost.
type writeProbe struct {
	text    string
	written bool
}

func (p *writeProbe) MarshalBinary() ([]byte, error) {
	p.written = true
	return []byte(p.text), nil
}

// begin makes room for size more arguments.
func (b *Batch) begin(l *Link, s *script, keys []string, size int) {
	b.script = s
	b.args = make([]any, 0, len(keys)+size+9)
	b.args = append(b.args, "evalsha", &s.hash, len(keys))
	for i := range keys {
		b.args = append(b.args, &keys[i])
	}
	b.args = append(b.args, &b.number, &b.notAfter, &l.channel, &b.chain, &b.epoch, &b.notes)
}

// Number gives a batch of writes its number, and starts its life. skew is Redis's clock minus ours, in ms.
func (b *Batch) Number(number, skew int64) {
	b.Sent = time.Now()
	b.serial = number
	b.number.text = codec.Int(number)
	b.notAfter = codec.Int(b.Sent.Add(batchLife).UnixMilli() + skew)
}

// Chain has the batch run only directly after another, or at once if follows is 0.
// oldest is the lowest number whose reply Redis must still keep. See lua/core/batch/chain.lua.
func (b *Batch) Chain(follows, oldest int64) {
	b.chain = codec.Int(follows) + " " + codec.Int(oldest)
}

// Lead lets a chained batch run without looking for the one before it, which is known to have run whole.
// Redis may have lost that one in a failover, and this one would then never have its turn.
func (b *Batch) Lead() {
	if b.chain != "" {
		b.chain = "0 " + b.number.text
	}
}

// Add appends a step. The batch points into it until [Batch.CopyArguments].
func (b *Batch) Add(step *codec.Step) {
	b.steps++
	b.args = append(b.args, &step.Name)
	for i := range step.Args {
		b.args = append(b.args, &step.Args[i])
	}
}

// AddRun is [Batch.Add] for steps that are sent as columns of arguments.
func (b *Batch) AddRun(steps []*codec.Step) {
	b.steps += len(steps)
	codec.EncodeRun(steps, func(word *string) { b.args = append(b.args, word) })
}

// CopyArguments makes the batch independent of its steps, so that they may be reused.
func (b *Batch) CopyArguments() {
	for i, argument := range b.args {
		text, ok := argument.(*string)
		changesWithAttempt := text == &b.chain || text == &b.epoch || text == &b.notes
		if ok && !changesWithAttempt {
			b.args[i] = *text
		}
	}
}

// address sets what a batch says of its primary, for one attempt.
func (b *Batch) address(epoch string, notes corescript.NotesInput) {
	b.epoch = epoch
	b.notes = ""
	notes.IsResent = b.MayHaveRun
	if notes != (corescript.NotesInput{}) {
		b.notes = strings.Join(notes.Fields(), codec.FieldSeparator)
	}
}

// sentScript returns the batch's script if the latest attempt wrote it to a connection, and otherwise nil.
func (b *Batch) sentScript() *script {
	if !b.number.written {
		return nil
	}
	return b.script
}

// includeSource has the batch carry the whole script, for a Redis that does not know its hash.
func (b *Batch) includeSource() {
	b.args[0] = "eval"
	b.args[1] = &b.script.Source
}

// HasExpired reports whether Redis would now refuse the batch as late.
func (b *Batch) HasExpired() bool { return time.Since(b.Sent) > batchLife }

// Answered returns how many of the first steps have a reply.
func (b *Batch) Answered() int {
	if b.Failure != nil || b.reply == skipped {
		return 0
	}
	return min(strings.Count(b.reply, codec.StepSeparator)+1, b.steps)
}

// IsWhole reports whether every step has a reply.
func (b *Batch) IsWhole() bool { return b.Answered() == b.steps }

// Results yields the index and the result of each step that has a reply.
func (b *Batch) Results(yield func(int, Result) bool) {
	rest := b.reply
	for i := range b.Answered() {
		var text string
		text, rest, _ = strings.Cut(rest, codec.StepSeparator)
		if !yield(i, b.result(text)) {
			return
		}
	}
}

// ReadResult is the result of a read. A read changes nothing, so it has no outcome to be unsure of.
func (b *Batch) ReadResult() Result {
	if b.Failure != nil {
		return Result{Err: b.Failure.Refusal(), Pause: b.Failure.Pause}
	}
	return b.result(b.reply)
}

func (b *Batch) result(text string) Result {
	return Result{text: text, Sent: b.Sent, Err: b.script.stepError(text)}
}

// Result is what became of one step.
type Result struct {
	text string
	// Sent is [Batch.Sent].
	Sent time.Time
	// Err means that the step gave no reply.
	Err error
	// Pause is set for a read that has met one.
	Pause *Pause
}

// Reply returns a refusal as an error too.
func (r Result) Reply() (codec.Reply, error) {
	if r.Err != nil {
		return codec.Reply{}, r.Err
	}
	return codec.ParseReply(r.text)
}
