package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/table"
)

// ledger reads a file's rows as tickets.
type ledger struct {
	file    *table.File
	prefix  string
	states  map[string]State
	columns []string
	start   int // rows up to this line are a title and the header
}

// entry is a checked row.
type entry struct {
	line int
	row  ticketscript.RowInput
}

// stateWord ignores case, width, and the way in which macOS divides Korean syllables.
func stateWord(word string) string { return strings.ToLower(norm.NFKC.String(strings.TrimSpace(word))) }

func newLedger(file *table.File, layout Layout, prefix string) (*ledger, error) {
	l := &ledger{file: file, prefix: prefix, columns: layout.Columns, states: map[string]State{"": Waiting}}
	for _, own := range states {
		l.states[string(own.state)] = own.state
	}
	for word, state := range layout.States {
		l.states[stateWord(word)] = state
	}
	first, err := file.Sample()
	if err == nil && len(first) == 0 {
		err = fault.Field("file", "is empty")
	}
	if err != nil || file.JSONLines {
		return l, err
	}
	header := slices.IndexFunc(first, func(r table.Row) bool { return r.Find("id") >= 0 })
	switch {
	case len(l.columns) > 0:
		if strings.EqualFold(first[0].Cell(table.Row{Cells: l.columns}.Find("id")), "id") {
			l.start = first[0].Line
		}
	case header < 0:
		return nil, fault.Field("columns", "is needed, as the file has no header with an id column")
	default:
		l.columns, l.start = first[header].Cells, first[header].Line
		if problem := checkColumns(l.columns); problem != "" {
			return nil, table.Problem(l.start, "the header %s", problem)
		}
		for _, above := range first[:header] {
			if named, _, err := splitID(above.Cell(first[header].Find("id"))); err == nil && named == prefix {
				return nil, table.Problem(above.Line, "is a ticket, but the header comes later, on line %d", l.start)
			}
		}
	}
	return l, nil
}

func (l *ledger) entries() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for row, err := range l.file.Rows() {
			var e entry
			if err == nil && row.Line <= l.start {
				continue
			} else if err == nil {
				if e, err = l.read(row); err != nil {
					if known, ok := errors.AsType[*fault.Error](err); ok {
						err = errors.New(known.Message)
					}
					err = table.Problem(row.Line, "%v", err)
				}
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// record is a row before it is checked.
type record struct {
	Ticket
	Others jsontext.Value `json:",embed"`
}

func (l *ledger) read(row table.Row) (entry, error) {
	r, err := l.parse(row)
	if err != nil {
		return entry{}, err
	}
	prefix, number, err := splitID(r.ID)
	if err == nil && prefix != l.prefix {
		err = fmt.Errorf("id %q is not %s and a number", r.ID, l.prefix)
	}
	state, known := l.states[stateWord(string(r.State))]
	if err == nil && !known {
		err = fmt.Errorf("state %.40q is not mapped; add it to states, as in states=%.40s:waiting", r.State, r.State)
	}
	if r.State = state; state == Claimed {
		r.State, r.Attempts = Waiting, max(r.Attempts-1, 0) // as if its claim had been released
	}
	err = cmp.Or(err, r.foldOthers())
	letter, invalid := r.normalise()
	if err := cmp.Or(err, invalid, checkJSON("result", r.Result), check.Range("attempts", r.Attempts, 0, 1<<31-1),
		check.Time("created_at", r.CreatedAt), check.Time("updated_at", r.UpdatedAt)); err != nil {
		return entry{}, err
	}
	input := ticketscript.RowInput{
		Number: codec.ParseInt(number), State: letter, Queue: r.Queue, Attempts: int64(r.Attempts),
		UpdatedAt: r.UpdatedAt, Result: string(r.Result), CreatedAt: r.CreatedAt,
		Parent: r.Parent, Labels: r.Labels, Payload: string(r.Payload),
	}
	// The digest is stored, so a later field may join it only when it is set.
	input.Digest = digest.Of(input.Fields()...)
	return entry{line: row.Line, row: input}, nil
}

// foldOthers makes the fields that a ticket does not have into members of its payload.
func (r *record) foldOthers() error {
	payload := compact(r.Payload)
	switch {
	case len(r.Others) <= len("{}"):
	case payload == "" || payload == "{}":
		r.Payload = []byte(r.Others)
	case payload[0] == '{':
		r.Payload = append([]byte(payload[:len(payload)-1]+","), r.Others[1:]...)
	default:
		return errors.New("payload is not a JSON object, so the other fields cannot join it")
	}
	return nil
}

func (l *ledger) parse(row table.Row) (r record, err error) {
	if l.file.JSONLines {
		if err := json.Unmarshal([]byte(row.Cells[0]), &r); err != nil {
			return r, fmt.Errorf("is not a ticket in JSON: %w", err)
		}
		return r, nil
	}
	// Spreadsheets drop or add empty cells at the end of a row, but ledgers do not.
	if len(l.columns) > len(row.Cells) && l.start == 0 || strings.Join(row.Cells[min(len(l.columns), len(row.Cells)):], "") != "" {
		return r, fmt.Errorf("has %d cells, but there are %d columns; a cell may hold the delimiter, or the delimiter may be another", len(row.Cells), len(l.columns))
	}
	for n, column := range l.columns {
		if err := r.set(column, row.Cell(n)); err != nil {
			return r, err
		}
	}
	if len(r.Others) > 0 {
		r.Others = append(r.Others, '}')
		r.Others[0] = '{'
	}
	return r, nil
}

// asJSON takes a cell as JSON if it is, and otherwise as a string.
func asJSON(cell string) []byte {
	if cell == "" || jsontext.Value(cell).IsValid() {
		return []byte(cell)
	}
	quoted, _ := jsontext.AppendQuote(nil, cell)
	return quoted
}

func (r *record) set(column, cell string) (err error) {
	switch name := strings.ToLower(column); name {
	case skipped:
	case "":
		if cell != "" {
			return fmt.Errorf("has %.40q in a column with no name", cell)
		}
	case "id":
		r.ID = cell
	case "state":
		r.State = State(cell)
	case "queue":
		r.Queue = cell
	case "parent":
		r.Parent = cell
	case "labels":
		if json.Unmarshal([]byte(cell), &r.Labels) != nil {
			r.Labels = strings.FieldsFunc(strings.ReplaceAll(cell, ", ", ","), func(c rune) bool { return c == ',' })
		}
	case "payload":
		r.Payload = asJSON(cell)
	case "result":
		r.Result = asJSON(cell)
	case "attempts":
		if r.Attempts, err = strconv.Atoi(cmp.Or(cell, "0")); err != nil {
			return fmt.Errorf("attempts %.40q is not a whole number", cell)
		}
	case "created_at":
		r.CreatedAt, err = parseTime(name, cell)
	case "updated_at":
		r.UpdatedAt, err = parseTime(name, cell)
	default:
		r.Others, _ = jsontext.AppendQuote(append(r.Others, ','), column)
		r.Others, _ = jsontext.AppendQuote(append(r.Others, ':'), cell)
	}
	return err
}

func parseTime(column, cell string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, strings.Replace(cell, " ", "T", 1))
	if err != nil && cell != "" {
		return t, fmt.Errorf("%s %.40q is not an RFC 3339 time with an offset; give the column another name to keep it as text", column, cell)
	}
	return t, nil
}
