package coupon

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/codefile"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/rows"
)

const (
	maxProblems  = 1000
	previewCodes = 5
)

// ImportRequest describes a file of codes: text, CSV, JSON Lines or xlsx, up to 256 MiB and 5 million rows.
type ImportRequest struct {
	Campaign string
	// Column is a heading, a number from 1 or a letter. It takes that column and ignores the others.
	// It is needed if the file has more than codes and row numbers.
	Column string
	// Header says whether the first row is a header. It is needed only when that is unclear.
	Header *bool
	// Sheet is needed if several of a workbook's sheets have data.
	Sheet string
	// Encoding names one such as cp949, for a file that is not UTF-8 and has no byte order mark.
	Encoding string
	// Delimiter is detected unless given: one character, "tab", "space" or "none".
	Delimiter string
	// Verbatim takes every row as it is, even one that is odd or looks damaged.
	Verbatim bool
	// SkipOdd leaves out the odd rows, such as a total, and reports them. Without it or Verbatim, they stop the import.
	SkipOdd bool
	// DryRun reports what would happen, and adds nothing.
	DryRun         bool
	IdempotencyKey string
}

// ImportResult counts the rows of a file, and says how it was read. [model.CodeImport] has the fields.
type ImportResult = model.CodeImport

// SkippedLine is a Line that was left out as a title or an odd row, and the start of its Text.
type SkippedLine = model.SkippedLine

// Problem is why a row was left out: its Line, and a Reason.
type Problem = model.LineProblem

func noteProblem(r *ImportResult, line int, reason string) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, Problem{Line: line, Reason: reason})
	}
}

// ImportCodes appends a file's codes to a pool, in file order. A file that cannot be read to its end, or that can
// be read in two ways, adds nothing. Codes go on offer chunk by chunk; after an error or a crash, import the file
// again to add the rest.
//
// The source is importfile.Rows(r) for a file, or [rows.Of] for rows in memory.
func (i *Issuer) ImportCodes(
	ctx context.Context, source rows.Source, req ImportRequest,
) (result ImportResult, err error) {
	ctx, span := i.trace(ctx, "coupon.ImportCodes", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err := cmp.Or(err, check.Optional("column", req.Column, check.MaxTextBytes)); err != nil {
		return ImportResult{}, err
	}
	if source == nil {
		return ImportResult{}, fault.Field("source", "must not be nil")
	}
	if req.Verbatim && req.SkipOdd {
		return ImportResult{}, fault.Field("skip_odd", "and verbatim cannot both be given")
	}
	c, err := i.pool(ctx, req.Campaign)
	if err != nil {
		return ImportResult{}, err
	}
	settings := codefile.Settings{
		Column: req.Column, Delimiter: req.Delimiter, Header: req.Header, Verbatim: req.Verbatim, SkipOdd: req.SkipOdd,
	}
	file, err := source(table.Options{
		Delimiter: req.Delimiter, Encoding: req.Encoding, Sheet: req.Sheet, Heading: settings.ExpectedHeading(),
	})
	if err != nil {
		return ImportResult{}, err
	}
	defer file.Close()
	firstGen, err := i.poolOfKey(ctx, "import into", c.ID, req.IdempotencyKey)
	if err != nil {
		return ImportResult{}, err
	}
	receipt := req.receipt(file, firstGen)
	result, replayed, err := engine.Once(ctx, i.scope, receipt, func() (ImportResult, error) {
		codes, err := codefile.Read(file, settings)
		if err != nil {
			return ImportResult{}, err
		}
		job := &supply{issuer: i, campaign: c, author: author, job: rand.Text(), result: describe(file, codes)}
		if req.DryRun {
			job.seen = newSpellings(codes.Rows)
		}
		err = job.run(ctx, codes)
		if job.result.Added > 0 && !req.DryRun {
			err = engine.Partly(err)
		}
		slices.SortFunc(job.result.Problems, func(a, b Problem) int { return a.Line - b.Line })
		return job.result, err
	})
	result.Replayed = replayed
	return result, err
}

func (req ImportRequest) receipt(file *table.File, gen string) string {
	request := []string{
		file.Digest, req.Column, codec.Nullable(req.Header, codec.Bool),
		req.Sheet, req.Encoding, req.Delimiter, codec.Bool(req.DryRun),
	}
	// The digest is stored, and has these only when they are set.
	if req.Verbatim {
		request = append(request, "verbatim")
	}
	if req.SkipOdd {
		request = append(request, "skip_odd")
	}
	return digest.Receipt(req.IdempotencyKey, []string{"import", gen}, request...)
}

// describe starts a result with how the file is read.
func describe(file *table.File, codes *codefile.Codes) ImportResult {
	return ImportResult{
		HeaderLine: codes.Header.Line,
		Column:     codes.Column + 1,
		Heading:    table.Row{Cells: []string{codes.Header.Cell(codes.Column)}}.Excerpt(),
		Sheet:      file.Sheet,
		Notes:      file.Notes(),
	}
}
