package ticket

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/rows"
)

const (
	maxListedGaps = 100
	chunkBytes    = 512 << 10
)

// ImportRequest describes a ledger: delimited text, xlsx or JSON Lines, up to 256 MiB and 5 million rows.
type ImportRequest struct {
	Sequence string
	Layout
	// Encoding names one such as cp949, for a file that is not UTF-8 and has no byte order mark.
	Encoding string
	// Sheet is needed if several of a workbook's sheets have data.
	Sheet string
	// DryRun only checks the file.
	DryRun         bool
	IdempotencyKey string
}

// ImportResult counts the rows of a ledger, and says how it was read. [model.TicketImport] has the fields.
type ImportResult = model.TicketImport

// SkippedLine is a Line that was taken for a title, and the start of its Text.
type SkippedLine = model.SkippedLine

// Import adds a ledger's tickets under their own ids. It checks the whole file
// first, and writes nothing if a row is bad, a state is unmapped, or an id
// belongs to another ticket. Then it sets the numbers aside and writes in
// chunks. After an error or a crash, run it again: a rerun adds only what is missing.
// Meanwhile, another file for the same sequence is refused as a conflict.
//
// The source is importfile.Rows(r) for a file, or [rows.Of] for rows in memory.
func (i *Issuer) Import(ctx context.Context, source rows.Source, req ImportRequest) (result ImportResult, err error) {
	ctx, span := trace(ctx, "ticket.Import", req.Sequence)
	defer span.End(&err)
	if source == nil {
		return ImportResult{}, fault.Field("source", "must not be nil")
	}
	scope, err := i.scope(req.Sequence, req.validate(), check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return ImportResult{}, err
	}
	file, err := source(table.Options{
		Delimiter: req.Delimiter, Encoding: req.Encoding, Sheet: req.Sheet, Heading: "id",
	})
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
		job := &importJob{scope: scope, sequence: s, dryRun: req.DryRun}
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
	survey   *survey
	result   ImportResult
}

func (j *importJob) run(ctx context.Context) (err error) {
	j.result.Next = j.sequence.Next
	if j.survey, err = surveyOf(ctx, j.ledger, j.sequence); err != nil {
		return err
	}
	j.survey.describe(j.ledger, &j.result)
	latest := j.survey.latest
	if len(latest) == 0 {
		return j.passEndMark(ctx)
	}
	j.noteGaps(latest)
	used := sort.Search(len(latest), func(n int) bool { return latest[n].number() >= j.sequence.Next })
	if used > 0 {
		err = j.probe(ctx)
	}
	if err != nil {
		return err
	}
	if j.dryRun {
		return j.passEndMark(ctx)
	}
	if err := j.turn.hold(ctx); err != nil {
		return err
	}
	allot := ticketscript.Allot{Lowest: latest[0].number(), Highest: latest[len(latest)-1].number()}
	if used < len(latest) {
		allot.Unused = latest[used].number()
	}
	if _, err := j.scope.Do(ctx, allot.Step()); err != nil {
		return err
	}
	if err := j.passEndMark(ctx); err != nil {
		return engine.Partly(err)
	}
	return engine.Partly(j.write(ctx))
}

// passEndMark has new tickets numbered after the file's end mark, if it has one.
func (j *importJob) passEndMark(ctx context.Context) error {
	mark := j.ledger.endMark
	if mark < j.result.Next {
		return nil
	}
	j.result.Next = mark + 1
	note := fmt.Sprintf("%s%d was purged, so new tickets are numbered after it", j.sequence.Prefix, mark)
	j.result.Notes = append(j.result.Notes, note)
	if j.dryRun {
		return nil
	}
	_, err := j.scope.Do(ctx, ticketscript.Allot{Lowest: mark, Highest: mark}.Step())
	return err
}

// current gives the last row of each number, in file order.
func (j *importJob) current() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		place := 0
		for e, err := range j.ledger.entries() {
			if (err != nil || !j.survey.isSuperseded(place)) && !yield(e, err) {
				return
			}
			place++
		}
	}
}

func (j *importJob) noteGaps(latest []rowMark) {
	expected := min(j.sequence.Next, latest[0].number())
	for _, mark := range latest {
		number := mark.number()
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

// probe refuses a row whose number is that of a ticket which came from elsewhere.
func (j *importJob) probe(ctx context.Context) error {
	size := max(min(chunk, chunkBytes/j.survey.widest), 1)
	var read ticketscript.Probe
	var lines []int
	for e, err := range j.current() {
		if err != nil {
			return err
		}
		// The turn is kept through a long stretch of new numbers too.
		if err := j.keepTurn(ctx); err != nil {
			return err
		}
		if e.row.Number >= j.sequence.Next {
			continue
		}
		read.Numbers = append(read.Numbers, codec.Int(e.row.Number))
		read.Digests = append(read.Digests, e.row.Digest)
		lines = append(lines, e.line)
		if len(lines) < size {
			continue
		}
		if err := j.probeChunk(ctx, read, lines); err != nil {
			return err
		}
		read, lines = ticketscript.Probe{}, nil
	}
	return j.probeChunk(ctx, read, lines)
}

func (j *importJob) keepTurn(ctx context.Context) error {
	if j.dryRun {
		return nil
	}
	return j.turn.hold(ctx)
}

func (j *importJob) probeChunk(ctx context.Context, read ticketscript.Probe, lines []int) error {
	reply, err := j.scope.Read(ctx, read.Step())
	clash := reply.Int()
	if err != nil || clash == 0 {
		return err
	}
	return fault.New(fault.Conflict, "file line %d: %s%d exists and did not come from this row; nothing was imported",
		lines[slices.Index(read.Numbers, codec.Int(clash))], j.sequence.Prefix, clash)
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
	for row, err := range j.survey.order.rows(j.current()) {
		_ = j.turn.hold(ctx) // with the turn lost, going on is still best: the script refuses any clash
		if err == nil {
			rows = append(rows, row)
			if size += len(row); len(rows) == chunk || size > chunkBytes {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
	return flush()
}
