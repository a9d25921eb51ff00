package ticket

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/typed"
)

// record is a row of a ledger before it is checked.
type record struct {
	Ticket
	// others is a JSON object of the fields that a ticket does not have, less its closing brace.
	others []byte
	// hasNull is set if a cell such as NULL was read as empty.
	hasNull bool
}

// set takes a cell of one of the ticket's own columns.
func (r *record) set(c column, cell string) (err error) {
	switch c.field {
	case "id":
		r.ID = cell
	case "state":
		r.State = State(cell)
	case "queue":
		r.Queue = cell
	case "parent":
		r.Parent = cell
	case "group":
		r.Group = cell
	case "error":
		r.Error = cell
	case "not_before":
		r.NotBefore, err = parseTime(c.name, cell)
	case "labels":
		if json.Unmarshal([]byte(cell), &r.Labels) != nil {
			r.Labels = splitLabels(cell)
		}
	case "payload":
		r.Payload = asJSON(cell)
	case "result":
		r.Result = asJSON(cell)
	case "attempts":
		attempts, err := typed.Int(cmp.Or(cell, "0"))
		if err != nil {
			return fmt.Errorf("attempts %.40q %w", cell, err)
		}
		r.Attempts = int(attempts)
	case "created_at":
		r.CreatedAt, err = parseTime(c.name, cell)
	case "updated_at":
		r.UpdatedAt, err = parseTime(c.name, cell)
	}
	return err
}

func splitLabels(cell string) (labels []string) {
	for label := range strings.SplitSeq(cell, ",") {
		if label = typed.Trim(label); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

// asJSON takes a cell as JSON if it is, and otherwise as a string.
func asJSON(cell string) []byte {
	if cell == "" || jsontext.Value(cell).IsValid() {
		return []byte(cell)
	}
	quoted, _ := jsontext.AppendQuote(nil, cell)
	return quoted
}

func parseTime(field, cell string) (time.Time, error) {
	if cell == "" {
		return time.Time{}, nil
	}
	t, err := typed.Time(cell)
	if err != nil {
		return t, fmt.Errorf("%s %.40q %w; to keep it as text, rename it %s%[1]s", field, cell, err, memberMark)
	}
	return t, nil
}

// addMember takes a field that a ticket does not have, whose value is JSON.
func (r *record) addMember(name string, value []byte) {
	separator := byte(',')
	if len(r.others) == 0 {
		separator = '{'
	}
	r.others, _ = jsontext.AppendQuote(append(r.others, separator), name)
	r.others = append(append(r.others, ':'), value...)
}

// foldOthers makes the fields that a ticket does not have into members of its payload.
func (r *record) foldOthers() error {
	if len(r.others) == 0 {
		return nil
	}
	r.others = append(r.others, '}')
	payload := compact(r.Payload)
	switch {
	case payload == "" || payload == "{}":
		r.Payload = r.others
	case payload[0] == '{':
		r.Payload = append([]byte(payload[:len(payload)-1]+","), r.others[1:]...)
	default:
		return errors.New("payload is not a JSON object, so the other fields cannot join it")
	}
	return nil
}

// member is one of a JSON object's.
type member struct {
	name  string
	value jsontext.Value
}

// text returns a value as a table would have it in a cell.
func (m member) text() string {
	var text string
	if json.Unmarshal(m.value, &text) != nil {
		return string(m.value)
	}
	return text
}

// membersOf keeps the order and the spelling of values, on which a row's digest depends.
func membersOf(object string) ([]member, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(object))
	whole, err := decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	if whole.Kind() != '{' || int(decoder.InputOffset()) != len(object) {
		return nil, errors.New("it must be one object")
	}
	decoder = jsontext.NewDecoder(bytes.NewReader(whole))
	_, _ = decoder.ReadToken() // all of it is valid, as it has been read once
	var members []member
	for decoder.PeekKind() == '"' {
		name, _ := decoder.ReadToken()
		m := member{name: name.String()}
		value, _ := decoder.ReadValue()
		m.value = value.Clone()
		members = append(members, m)
	}
	return members, nil
}

// setJSON is set for a member of an object.
func (r *record) setJSON(c column, m member) error {
	switch field := c.field; field {
	case "payload":
		r.Payload = []byte(m.value)
	case "result":
		r.Result = []byte(m.value)
	default:
		if kind := m.value.Kind(); kind == '{' || kind == '[' && field != "labels" {
			return fmt.Errorf("%s must not be a list or an object", field)
		}
		if field == "labels" && m.value.Kind() == '[' && json.Unmarshal(m.value, &r.Labels) != nil {
			return errors.New("labels must be strings")
		}
		return r.set(c, m.text())
	}
	return nil
}
