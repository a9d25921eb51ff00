package coupon

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/codefile"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// The marks of lua/coupon/steps/supply.lua.
const (
	markNew       = '+'
	markSame      = '='
	markRespelled = '~'
	markElsewhere = '!'
)

// supply is one import, and the chunk that it is filling.
type supply struct {
	issuer   *Issuer
	campaign storedCampaign
	author   string
	job      string // tells the campaign's history that the chunks are one change
	// seen is set in a dry run, which writes nothing in which Redis could find the file's repeats.
	seen   *spellings
	result ImportResult
	// skipped counts the rows that result may be too small to list.
	skipped int

	entries []string
	sources []codefile.Entry
}

func (s *supply) run(ctx context.Context, codes *codefile.Codes) error {
	for entry, err := range codes.Entries() {
		if err != nil {
			return err
		}
		s.add(entry)
		if len(s.entries) < poolChunk {
			continue
		}
		if err := s.flush(ctx); err != nil {
			return err
		}
	}
	if listed := len(s.result.Skipped); s.skipped > listed {
		note := fmt.Sprintf("%d rows were skipped, and the first %d are listed", s.skipped, listed)
		s.result.Notes = append(s.result.Notes, note)
	}
	return s.flush(ctx)
}

func (s *supply) add(entry codefile.Entry) {
	if entry.Skipped != "" {
		s.skip(entry)
		return
	}
	key, err := codeKey(entry.Code)
	if err != nil && entry.Rejection == "" {
		entry.Rejection = fault.From(err).Message
	}
	if entry.Rejection != "" {
		s.result.Rejected++
		noteProblem(&s.result, entry.Line, entry.Rejection)
		return
	}
	// The code is part of its line, which can be thousands of times as long.
	entry.Code = strings.Clone(entry.Code)
	s.show(entry.Code)
	if s.seen != nil {
		if mark := s.seen.add(key, entry.Code); mark != markNew {
			s.count(entry, mark)
			return
		}
	}
	stored := entry.Code
	if key != entry.Code {
		stored = key + codec.FieldSeparator + entry.Code
	}
	s.entries = append(s.entries, stored)
	s.sources = append(s.sources, entry)
}

func (s *supply) skip(entry codefile.Entry) {
	s.skipped++
	if len(s.result.Skipped) < maxProblems {
		s.result.Skipped = append(s.result.Skipped, SkippedLine{Line: entry.Line, Text: entry.Skipped})
	}
}

func (s *supply) show(code string) {
	r := &s.result
	if len(r.Preview) < previewCodes {
		r.Preview = append(r.Preview, code)
	}
	if len(r.Last) == previewCodes {
		r.Last = slices.Delete(r.Last, 0, 1)
	}
	r.Last = append(r.Last, code)
}

func (s *supply) flush(ctx context.Context) error {
	step := couponscript.Supply{
		Name: s.campaign.ID, Gen: s.campaign.gen, Entries: s.entries, DryRun: s.seen != nil, Author: s.author,
		Job: s.job,
	}
	reply, err := s.issuer.scope.Do(ctx, step.Step())
	for n, mark := range reply.Text() {
		s.count(s.sources[n], mark)
	}
	s.entries = s.entries[:0]
	s.sources = s.sources[:0]
	return err
}

func (s *supply) count(entry codefile.Entry, mark rune) {
	if mark == markNew {
		s.result.Added++
		return
	}
	s.result.Duplicates++
	switch mark {
	case markElsewhere:
		noteProblem(&s.result, entry.Line, "the code is in another campaign of this namespace")
	case markRespelled:
		noteProblem(&s.result, entry.Line,
			strconv.Quote(entry.Code)+" differs from an earlier code only in letter case, "+
				"which is ignored when codes are matched")
	}
}

// spellings is a set of codes in 12 bytes each, where a map of a file's 5 million would take three times that.
// A slot has 48 bits of a hash of the key and 16 of the spelling, and another hash says where to look for it.
type spellings struct {
	slots       []uint64
	place, name maphash.Seed
}

func newSpellings(most int) *spellings {
	return &spellings{slots: make([]uint64, most+most/2+1), place: maphash.MakeSeed(), name: maphash.MakeSeed()}
}

// add returns the mark that Redis would.
func (s *spellings) add(key, code string) rune {
	const spellingBits = 1<<16 - 1
	const used = 1 << 63
	slot := used | maphash.String(s.name, key)&^spellingBits | maphash.String(s.name, code)&spellingBits
	size := uint64(len(s.slots))
	for at := maphash.String(s.place, key) % size; ; at = (at + 1) % size {
		switch found := s.slots[at]; {
		case found == 0:
			s.slots[at] = slot
			return markNew
		case found == slot:
			return markSame
		case found&^spellingBits == slot&^spellingBits:
			return markRespelled
		}
	}
}
