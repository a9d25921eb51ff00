package ticket

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/table"
)

const skipped = "-"

// ownColumns are a ticket's own fields, in the order of an export.
var ownColumns = []string{
	"id", "state", "queue", "parent", "labels", "payload", "result", "attempts", "created_at", "updated_at",
}

// markedColumns are own fields too. A ledger may have such columns as members of its
// payload, so they count only after ownMark, or in a file that has all the columns of an export.
var markedColumns = []string{"group", "not_before", "error"}

// Layout maps a ledger file to tickets, for import and export alike.
type Layout struct {
	// Delimiter is one character, or "tab". An import detects it; an export uses a comma.
	Delimiter string
	// Columns names the cells of a file, in place of any header. "-" skips one. The
	// names id, state, queue, parent, labels, payload, result, attempts,
	// created_at and updated_at are a ticket's own; others are members of its payload,
	// as is any name after "payload.". So are group, not_before and error, unless they come after "ticket.".
	Columns []string
	// States maps the file's words to states. The states' own names need no entry.
	// The empty word gives the state of rows that have none.
	States map[string]State
}

func (l Layout) validate() error {
	for word, state := range l.States {
		if _, err := letterOf(state); err != nil {
			return fault.Field("states",
				"maps %.40q to %.40q, which is not waiting, claimed, done, failed or cancelled", word, state)
		}
	}
	if problem := repeatedName(l.Columns); problem != "" {
		return fault.Field("columns", "%s", problem)
	}
	if len(l.Columns) > 0 && placeOf(columnsOf(l.Columns), "id") < 0 {
		return fault.Field("columns", "must include id")
	}
	return nil
}

func repeatedName(columns []string) (problem string) {
	seen := map[string]bool{}
	for _, name := range columns {
		lower := strings.ToLower(name)
		if seen[lower] && name != skipped && name != "" {
			return fmt.Sprintf("has %.40s twice", name)
		}
		seen[lower] = true
	}
	return ""
}

// ExportRequest selects tickets to write out.
type ExportRequest struct {
	Sequence string
	Filter
	// Format is "jsonl" or "csv". The default is csv if the layout has a delimiter or columns, and jsonl otherwise.
	Format string
	Layout
}

// Export streams tickets in number order, in a form that [Issuer.Import] reads,
// and returns how many it wrote. Each page is read at its own moment.
//
// If the highest number has been purged, an export with no filter or columns ends with
// a row in the state "purged", so that a sequence which imports it gives no number again.
func (i *Issuer) Export(ctx context.Context, w io.Writer, req ExportRequest) (rows int64, err error) {
	ctx, span := trace(ctx, "ticket.Export", req.Sequence)
	defer span.End(&err)
	if w == nil {
		return 0, fault.Field("writer", "must not be nil")
	}
	if err := req.Layout.validate(); err != nil {
		return 0, err
	}
	if req.Format == table.JSONLines && len(req.Columns) > 0 {
		return 0, fault.Field("columns", "is for %s, and the format is %s", table.CSV, table.JSONLines)
	}
	export, columns := table.Export[Ticket]{Format: req.Format, Delimiter: req.Delimiter}, req.Columns
	var end endMark
	if len(columns) == 0 {
		s, err := i.Sequence(ctx, req.Sequence)
		if err != nil {
			return 0, err
		}
		columns, export.Header = exportedColumns()
		end = endMarkOf(s, req.Filter)
	}
	if req.Delimiter != "" || len(req.Columns) > 0 {
		export.Format = cmp.Or(export.Format, table.CSV)
	}
	export.Format = cmp.Or(export.Format, table.JSONLines)
	words := map[State]State{}
	for _, word := range slices.Backward(slices.Sorted(maps.Keys(req.States))) {
		words[req.States[word]] = State(word)
	}
	export.Cells = func(t Ticket) []string { return cellsOf(t, columns) }
	written, err := export.Write(w, pager.Walk(func(cursor string) ([]Ticket, string, error) {
		page, err := i.Tickets(ctx, Query{
			Sequence: req.Sequence, Filter: req.Filter, Cursor: cursor, Limit: maxScanned,
		})
		for n, t := range page.Items {
			page.Items[n].State = cmp.Or(words[t.State], t.State)
			page.Items[n].TraceParent = "" // an import would take it for part of the payload
		}
		if err != nil {
			return nil, "", err
		}
		return end.follow(page), page.Next, nil
	}))
	if end.isWritten && err == nil {
		written--
	}
	return written, err
}

// exportedColumns returns every column, as [Layout.Columns] would name it and as the header does.
func exportedColumns() (columns, header []string) {
	columns = slices.Clone(ownColumns)
	for _, name := range markedColumns {
		columns = append(columns, ownMark+name)
	}
	return columns, slices.Concat(ownColumns, markedColumns)
}

func compact(value []byte) string {
	text := jsontext.Value(slices.Clone(value))
	_ = text.Compact()
	return string(text)
}

func cellsOf(t Ticket, columns []string) []string {
	var members map[string]jsontext.Value
	cells := make([]string, len(columns))
	for n, column := range columns {
		switch strings.ToLower(column) {
		case skipped:
		case "id":
			cells[n] = t.ID
		case "state":
			cells[n] = string(t.State)
		case "queue":
			cells[n] = t.Queue
		case "parent":
			cells[n] = t.Parent
		case "labels":
			if len(t.Labels) > 0 {
				list, _ := json.Marshal(t.Labels)
				cells[n] = string(list)
			}
		case "payload":
			cells[n] = compact(t.Payload)
		case "result":
			cells[n] = compact(t.Result)
		case "attempts":
			cells[n] = codec.Int(t.Attempts)
		case "created_at":
			cells[n] = table.Time(t.CreatedAt)
		case "updated_at":
			cells[n] = table.Time(t.UpdatedAt)
		case ownMark + "group":
			cells[n] = t.Group
		case ownMark + "not_before":
			cells[n] = table.Time(t.NotBefore)
		case ownMark + "error":
			cells[n] = t.Error
		default:
			if members == nil {
				_ = json.Unmarshal(t.Payload, &members) // a payload that is no object has no members
			}
			value, found := members[column]
			if !found {
				value = members[strings.TrimPrefix(column, memberMark)]
			}
			if json.Unmarshal(value, &cells[n]) != nil {
				cells[n] = compact(value)
			}
		}
	}
	return cells
}
