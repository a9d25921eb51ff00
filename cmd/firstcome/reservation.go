//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/typed"
)

type reservationCommands struct {
	remote
	Create  reservationCreate  `cmd:"" help:"Keep a unit of each campaign for a user, or join a waiting list."`
	Show    reservationShow    `cmd:"" help:"Show a reservation, or wait for it to change."`
	List    reservationList    `cmd:"" help:"List a campaign's or a user's reservations."`
	Confirm reservationConfirm `cmd:"" help:"Issue a held reservation's coupons."`
	Extend  reservationExtend  `cmd:"" help:"Hold a reservation for longer."`
	Release reservationRelease `cmd:"" help:"Give its units back, or leave the waiting list."`
}

func (*reservationCommands) Help() string {
	return `Examples:

	firstcome reservation create spring --user u1 --ttl 5m --waitlist
	firstcome reservation list --campaign spring --state waiting
	firstcome reservation confirm 7KQ2MXD4HTCE`
}

var reservationColumns = columns[wire.Reservation]{"ID\tSTATE\tUSER\tCAMPAIGNS\tPOSITION\tEXPIRES", reservationRow}

func reservationRow(r wire.Reservation) string {
	state, position := string(r.State), "-"
	if r.Cause != "" {
		state += " (" + r.Cause + ")"
	}
	if r.Position > 0 {
		position = strconv.FormatInt(r.Position, 10)
	}
	return fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s",
		r.ID, state, r.User, strings.Join(r.Campaigns, ", "), position, localTime(r.ExpiresAt))
}

func (s *session) printReservation(r wire.Reservation, err error) error {
	return printOne(s.jsonFlag, reservationColumns, r, err)
}

type reservationCreate struct {
	Campaigns []string       `arg:"" name:"campaign" help:"The campaigns' ids."`
	User      string         `env:"-" required:"" help:"Who it is for."`
	TTL       *time.Duration `env:"-" placeholder:"10m" help:"How long it is held; by default as the campaign says."`
	Waitlist  bool           `env:"-" help:"Join the waiting list if the campaign is sold out."`
	Wait      time.Duration  `env:"-" default:"30s" help:"How long to wait while a campaign is locked."`
	keyFlag
}

func (c *reservationCreate) Run(s *session) error {
	req := wire.ReserveRequest{
		User: c.User, TTL: (*wire.Duration)(c.TTL), Waitlist: c.Waitlist, Wait: new(wire.Duration(c.Wait)),
	}
	for _, campaign := range c.Campaigns {
		req.Campaigns = append(req.Campaigns, typed.Trim(campaign))
	}
	return s.printReservation(valueOf(s.Reserve(s, req, c.option())))
}

type reservationArg struct {
	ID string `type:"name" arg:"" help:"The reservation's id."`
}

type reservationShow struct {
	reservationArg
	Wait time.Duration `env:"-" help:"How long to wait for it to change."`
}

func (c *reservationShow) Run(s *session) error {
	return s.printReservation(s.AwaitReservation(s, c.ID, "", c.Wait))
}

type reservationList struct {
	Campaign string `type:"name" env:"-" xor:"whose" required:"" help:"A campaign's: held, waiting, then finished."`
	User     string `env:"-" xor:"whose" required:"" help:"A user's, the newest first."`
	State    string `type:"name" env:"-" help:"waiting, held, confirmed, released or expired."`
}

func (c *reservationList) Run(s *session) error {
	q := client.ReservationsQuery{User: c.User, Campaign: c.Campaign, State: c.State}
	return printList(s.jsonFlag, "No reservations.", reservationColumns, s.Reservations(s, q))
}

type reservationConfirm struct{ reservationArg }

func (c *reservationConfirm) Run(s *session) error {
	return s.printGrant(valueOf(s.Confirm(s, c.ID, wire.ConfirmRequest{})))
}

type reservationExtend struct {
	reservationArg
	TTL time.Duration `env:"-" required:"" help:"How long from now it is held, at most until a campaign expires."`
}

func (c *reservationExtend) Run(s *session) error {
	return s.printReservation(s.ExtendReservation(s, c.ID, c.TTL))
}

type reservationRelease struct {
	reservationArg
	reasonFlag
}

func (c *reservationRelease) Run(s *session) error { return s.ReleaseReservation(s, c.ID) }
