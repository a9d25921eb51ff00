//go:build unix

package main

import (
	"fmt"
	"strings"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

type eventsCommand struct {
	remote
	After       string `env:"-" placeholder:"ID" help:"Start after this event."`
	Mark        string `env:"-" help:"That event's mark, to notice if the history is another since."`
	Follow      bool   `short:"f" env:"-" xor:"mode" help:"Wait for more."`
	TrimThrough string `env:"-" xor:"mode" placeholder:"ID" help:"Drop the events up to this one instead."`
	yesFlag
	keyFlag
}

func (*eventsCommand) Help() string {
	return "Example:\n\n\tfirstcome events --follow --json --after 500"
}

var eventLine = columns[wire.Event]{"", func(e wire.Event) string {
	text := fmt.Sprintf("%-6s %s  %-22s ", e.ID, localTime(e.At), e.Type)
	if e.Coupon != nil {
		text += fmt.Sprintf("%s #%d %s", e.Coupon.Campaign, e.Coupon.Rank, e.Coupon.User)
	} else if e.Campaign != nil {
		text += e.Campaign.ID
	} else if r := e.Reservation; r != nil {
		text += fmt.Sprintf("%s %s %s", strings.Join(r.Campaigns, ","), r.ID, r.User)
	}
	if e.Order != "" {
		text += "  order " + e.Order
	}
	if e.Actor != "" {
		text += "  by " + e.Actor
	}
	if e.Reason != "" {
		text += ": " + e.Reason
	}
	return text
}}

func (e *eventsCommand) Run(s *session) error {
	if e.TrimThrough != "" {
		if err := e.confirm("This drops the events up to "+e.TrimThrough+" for good.", e.TrimThrough); err != nil {
			return err
		}
		result, err := s.TrimEvents(s, e.TrimThrough, e.option())
		row := func(t wire.Trim) string { return fmt.Sprint(t.Trimmed, " trimmed") }
		return printOne(s.jsonFlag, columns[wire.Trim]{"", row}, result.Value, err)
	}
	for event, err := range s.Events(s, client.EventQuery{After: e.After, Mark: e.Mark, Follow: e.Follow}) {
		if err := printOne(s.jsonFlag, eventLine, event, err); err != nil && s.Err() == nil {
			return err
		}
	}
	return nil
}
