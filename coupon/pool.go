package coupon

import (
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"slices"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	maxImportRows = 5_000_000
	maxProblems   = 1000
	previewCodes  = 5
	// poolChunk takes Redis less time than a batch of requests, so a drop beside an import keeps its pace.
	poolChunk = 192
)

// ImportRequest describes a file of codes: text, CSV or xlsx, up to 256 MiB and 5 million rows.
type ImportRequest struct {
	Campaign string
	// Column is a heading, a number from 1 or a letter. It is needed if there
	// are several columns and none is headed "code".
	Column string
	// Header says whether the first row is a header. It is needed only when that is unclear.
	Header *bool
	// Sheet is needed if several of a workbook's sheets have data.
	Sheet string
	// Encoding names a legacy encoding, such as cp949. Unicode is detected.
	Encoding string
	// Delimiter is detected unless given: one character, "tab" or "none".
	Delimiter string
	// DryRun reports what would happen, and adds nothing.
	DryRun         bool
	IdempotencyKey string
}

// ImportResult counts the rows of a file.
type ImportResult struct {
	Added int64
	// Duplicates are repeated in the file, or are in the namespace already.
	Duplicates int64
	Rejected   int64
	// Problems explains the first 1,000 rows that were rejected or belong to another campaign.
	Problems []Problem
	// HeaderLine is the line of the header, or 0. Anything above it was taken as a title.
	HeaderLine int
	// Preview is, in a dry run, the first few codes read.
	Preview  []string
	Replayed bool
}

// Problem is why a row was left out.
type Problem struct {
	Line   int
	Reason string
}

func (r *ImportResult) note(line int, reason string) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, Problem{line, reason})
	}
}

// pool returns a campaign that must be a pool.
func (i *Issuer) pool(ctx context.Context, id string) (Campaign, error) {
	c, err := i.Campaign(ctx, id)
	if err == nil && c.Codes != Pool {
		err = fault.Field("codes", "are generated in campaign %q; only one created with codes \"pool\" has its own", id)
	}
	return c, err
}

// ImportCodes appends a file's codes to a pool, in file order. A file that
// cannot be read to its end adds nothing. Codes go on offer chunk by chunk;
// after an error or a crash, import the file again to add the rest.
func (i *Issuer) ImportCodes(ctx context.Context, r io.Reader, req ImportRequest) (ImportResult, error) {
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err := cmp.Or(err, check.Optional("column", req.Column, check.MaxTextBytes)); err != nil {
		return ImportResult{}, err
	}
	c, err := i.pool(ctx, req.Campaign)
	if err != nil {
		return ImportResult{}, err
	}
	file, err := table.Open(r, table.Options{Delimiter: req.Delimiter, Encoding: req.Encoding, Sheet: req.Sheet, Heading: cmp.Or(req.Column, codeHeading)})
	if err != nil {
		return ImportResult{}, err
	}
	defer file.Close()
	receipt := digest.Receipt(req.IdempotencyKey, []string{"import", c.gen},
		file.Digest, req.Column, codec.Nullable(req.Header, codec.Bool),
		req.Sheet, req.Encoding, req.Delimiter, codec.Bool(req.DryRun))
	result, replayed, err := engine.Once(ctx, i.scope, receipt, func() (ImportResult, error) {
		column, err := findColumn(file, req.Column, req.Header)
		if err := cmp.Or(err, readable(file)); err != nil {
			return ImportResult{}, err
		}
		job := &supply{issuer: i, campaign: c, author: author, dryRun: req.DryRun}
		job.result.HeaderLine = column.headerLine
		if err = job.run(ctx, file, column); job.result.Added > 0 && !req.DryRun {
			err = engine.Partly(err)
		}
		return job.result, err
	})
	result.Replayed = replayed
	return result, err
}

func readable(file *table.File) error {
	rows := 0
	for row, err := range file.Rows() {
		if err != nil {
			return err
		}
		if rows++; rows > maxImportRows {
			return fault.New(fault.TooLarge, "file line %d is past the limit of %d rows", row.Line, maxImportRows)
		}
	}
	return nil
}

// supply is one import, and the chunk that it is filling.
type supply struct {
	issuer   *Issuer
	campaign Campaign
	author   string
	dryRun   bool
	result   ImportResult
	entries  []string
	lines    []int
}

func (s *supply) run(ctx context.Context, file *table.File, column codeColumn) error {
	// Redis finds the repeats in a real run. A dry run writes nothing for it to find.
	seed, seen := maphash.MakeSeed(), map[uint64]struct{}{}
	for row, err := range file.Rows() {
		if err != nil {
			return err
		}
		if row.Line <= column.headerLine {
			continue
		}
		code, key, reason := column.read(row)
		if reason != "" {
			s.result.Rejected++
			s.result.note(row.Line, reason)
			continue
		}
		if s.dryRun {
			before := len(seen)
			if seen[maphash.String(seed, key)] = struct{}{}; len(seen) == before {
				s.result.Duplicates++
				continue
			} else if before < previewCodes {
				s.result.Preview = append(s.result.Preview, code)
			}
		}
		if key != code {
			key += codec.FieldSeparator + code
		}
		if s.entries, s.lines = append(s.entries, key), append(s.lines, row.Line); len(s.entries) == poolChunk {
			if err := s.flush(ctx); err != nil {
				return err
			}
		}
	}
	err := s.flush(ctx)
	slices.SortFunc(s.result.Problems, func(a, b Problem) int { return a.Line - b.Line })
	return err
}

func (s *supply) flush(ctx context.Context) error {
	step := couponscript.Supply{
		Name: s.campaign.ID, Gen: s.campaign.gen, Entries: s.entries, DryRun: s.dryRun, Author: s.author,
	}.Step()
	reply, err := s.issuer.scope.Do(ctx, step)
	for n, mark := range reply.Text() {
		if mark == '+' {
			s.result.Added++
			continue
		}
		if s.result.Duplicates++; mark == '!' {
			s.result.note(s.lines[n], "the code is in another campaign of this namespace")
		}
	}
	s.entries, s.lines = s.entries[:0], s.lines[:0]
	return err
}

// repeat runs a step until it reports that it did nothing, and adds up what it did.
func (i *Issuer) repeat(ctx context.Context, step codec.Step) (total int64, _ error) {
	for {
		reply, err := i.scope.Do(ctx, step)
		count := reply.Int()
		total += count
		if total == 0 {
			return 0, err
		}
		if count == 0 {
			return total, engine.Partly(err)
		}
	}
}
