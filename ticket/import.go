package ticket

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	maxImportTickets = 5_000_000
	maxListedGaps    = 100
	chunkBytes       = 512 << 10
)

// ImportRequest describes a ledger: delimited text, xlsx or JSON Lines, up to 256 MiB.
type ImportRequest struct {
	Sequence string
	Layout
	// Encoding names a legacy encoding, such as cp949. Unicode is detected.
	Encoding string
	// Sheet is needed if several of a workbook's sheets have data.
	Sheet string
	// DryRun only checks the file.
	DryRun         bool
	IdempotencyKey string
}

// ImportResult counts what an import did.
type ImportResult struct {
	// Rows = Superseded + Added + Unchanged + Purged. A dry run counts only the first two.
	Rows int64
	// Superseded rows have a later row with the same id.
	Superseded int64
	Added      int64
	// Unchanged tickets came from an earlier run of the same row.
	Unchanged int64
	// Purged rows have numbers that were purged, which are never used again.
	Purged int64
	// Gaps counts the numbers that the file skips, and GapRanges lists the first 100 runs, such as "T4-T6".
	Gaps      int64
	GapRanges []string
	// Next is the number that the next ticket gets.
	Next     int64
	Replayed bool
}

// Import adds a ledger's tickets under their own ids. It checks the whole file
// first, and writes nothing if a row is bad, a state is unmapped, or an id
// belongs to another ticket. Then it sets the numbers aside and writes in
// chunks. After an error or a crash, run it again: a rerun adds only what is missing.
// Meanwhile, another file for the same sequence is refused as a conflict.
func (i *Issuer) Import(ctx context.Context, r io.Reader, req ImportRequest) (ImportResult, error) {
	scope, err := i.scope(req.Sequence, req.validate(), check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return ImportResult{}, err
	}
	file, err := table.Open(r, table.Options{Delimiter: req.Delimiter, Encoding: req.Encoding, Sheet: req.Sheet, Heading: "id"})
	if err != nil {
		return ImportResult{}, err
	}
	defer file.Close()
	content := digest.Of(file.Digest, fmt.Sprintf("%q", req.Layout), req.Encoding, req.Sheet)
	receipt := digest.Receipt(req.IdempotencyKey, []string{"import"}, content, codec.Bool(req.DryRun))
	result, replayed, err := engine.Once(ctx, scope, receipt, func() (ImportResult, error) {
		s, err := i.Sequence(ctx, req.Sequence)
		if err != nil {
			return ImportResult{}, err
		}
		job := &importJob{scope: scope, sequence: s, dryRun: req.DryRun, latest: map[int64]rowMark{}}
		job.turn = turn{scope: scope, file: content, run: rand.Text()}
		if job.ledger, err = newLedger(file, req.Layout, s.Prefix); err == nil {
			err = job.run(ctx)
			job.turn.end(ctx, err == nil)
		}
		return job.result, err
	})
	result.Replayed = replayed
	return result, err
}

type importJob struct {
	scope    engine.Scope
	sequence Sequence
	dryRun   bool
	turn     turn
	ledger   *ledger
	latest   map[int64]rowMark // the last row of each number
	widest   int               // the largest payload, in bytes
	result   ImportResult
}

type rowMark struct {
	line   int
	digest string
}

func (j *importJob) run(ctx context.Context) error {
	j.result.Next = j.sequence.Next
	if err := j.survey(ctx); err != nil || len(j.latest) == 0 {
		return err
	}
	numbers := slices.Sorted(maps.Keys(j.latest))
	j.noteGaps(numbers)
	used, _ := slices.BinarySearch(numbers, j.sequence.Next)
	if err := j.probe(ctx, numbers[:used]); err != nil || j.dryRun {
		return err
	}
	if err := j.turn.hold(ctx); err != nil {
		return err
	}
	var unused int64
	if used < len(numbers) {
		unused = numbers[used]
	}
	allot := ticketscript.Allot{Lowest: numbers[0], Highest: numbers[len(numbers)-1], Unused: unused}
	if _, err := j.scope.Do(ctx, allot.Step()); err != nil {
		return err
	}
	return engine.Partly(j.write(ctx))
}

func (j *importJob) survey(ctx context.Context) error {
	queues := map[string]bool{}
	for _, q := range j.sequence.Queues {
		queues[q.Name] = true
	}
	for e, err := range j.ledger.entries() {
		if err != nil {
			return err
		}
		j.result.Rows++
		j.widest = max(j.widest, len(e.row.Payload)+1)
		j.latest[e.row.Number] = rowMark{e.line, e.row.Digest}
		if queues[e.row.Queue] = true; len(queues) > maxQueues || len(j.latest) > maxImportTickets {
			return table.Problem(e.line, "takes the sequence past %d queues, or the file past %d tickets", maxQueues, maxImportTickets)
		}
	}
	j.result.Superseded = j.result.Rows - int64(len(j.latest))
	return fault.Ended(ctx)
}

func (j *importJob) noteGaps(numbers []int64) {
	expected := min(j.sequence.Next, numbers[0])
	for _, number := range numbers {
		if j.result.Gaps += number - expected; number > expected && len(j.result.GapRanges) < maxListedGaps {
			run := j.sequence.Prefix + codec.Int(expected)
			if number-1 > expected {
				run += "-" + j.sequence.Prefix + codec.Int(number-1)
			}
			j.result.GapRanges = append(j.result.GapRanges, run)
		}
		expected = number + 1
	}
	j.result.Next = max(j.sequence.Next, expected)
}

func (j *importJob) probe(ctx context.Context, numbers []int64) error {
	for part := range slices.Chunk(numbers, max(min(chunk, chunkBytes/j.widest), 1)) {
		if !j.dryRun {
			if err := j.turn.hold(ctx); err != nil {
				return err
			}
		}
		var texts, digests []string
		for _, number := range part {
			texts, digests = append(texts, codec.Int(number)), append(digests, j.latest[number].digest)
		}
		reply, err := j.scope.Read(ctx, ticketscript.Probe{Numbers: texts, Digests: digests}.Step())
		if err != nil {
			return err
		}
		if clash := reply.Int(); clash != 0 {
			return fault.New(fault.Conflict, "file line %d: %s%d exists and did not come from this row; nothing was imported", j.latest[clash].line, j.sequence.Prefix, clash)
		}
	}
	return nil
}

func (j *importJob) write(ctx context.Context) error {
	var rows []string
	size := 0
	flush := func() error {
		reply, err := j.scope.Do(ctx, ticketscript.Import{Rows: strings.Join(rows, codec.PartSeparator)}.Step())
		imported := ticketscript.ReadImportedView(reply.Part())
		j.result.Added += imported.Added
		j.result.Unchanged += imported.Unchanged
		j.result.Purged += imported.Purged
		rows, size = rows[:0], 0
		return err
	}
	for e, err := range j.ledger.entries() {
		_ = j.turn.hold(ctx) // with the turn lost, going on is still best: the script refuses any clash
		if err == nil && e.line == j.latest[e.row.Number].line {
			rows = append(rows, strings.Join(e.row.Fields(), codec.FieldSeparator))
			if size += len(rows[len(rows)-1]); len(rows) == chunk || size > chunkBytes {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
	return flush()
}
