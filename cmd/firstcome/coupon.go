//go:build unix

package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/typed"
)

type couponCommands struct {
	remote
	Issue    couponIssue    `cmd:"" help:"Give a user a coupon from each campaign, or none."`
	Show     couponShow     `cmd:"" help:"Find a coupon by its code."`
	List     couponList     `cmd:"" help:"List a campaign's or a user's coupons."`
	Redeem   couponRedeem   `cmd:"" help:"Spend a coupon on an order."`
	Unredeem couponUnredeem `cmd:"" help:"Undo an order's redemption."`
	Revoke   couponRevoke   `cmd:"" help:"End a coupon."`
}

func (*couponCommands) Help() string {
	return `Examples:

	firstcome coupon issue spring --user u1
	firstcome coupon list --campaign spring --state pending
	firstcome coupon redeem ALUM15 --order 1042
	firstcome coupon revoke ALUM15 --restore-limit`
}

var couponColumns = columns[wire.Coupon]{"CAMPAIGN\tRANK\tCODE\tUSER\tSTATE\tISSUED\tORDER\tEXPIRES\tNAME", couponRow}

func couponRow(c wire.Coupon) string {
	expiry := localTime(c.ExpiresAt)
	if c.Expired {
		expiry += " (expired)"
	}
	return fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s",
		c.Campaign, c.Rank, c.Code, c.User, c.State, localTime(c.IssuedAt), cmp.Or(c.Order, "-"), expiry, c.Name)
}

func (s *session) printCoupon(c wire.Coupon, err error) error {
	return printOne(s.jsonFlag, couponColumns, c, err)
}

type couponIssue struct {
	Campaigns []string      `arg:"" name:"campaign" help:"The campaigns' ids."`
	User      string        `env:"-" required:"" help:"Who gets them."`
	Wait      time.Duration `env:"-" default:"30s" help:"How long to wait while a campaign is locked."`
	keyFlag
}

func (c *couponIssue) Run(s *session) error {
	for n, campaign := range c.Campaigns {
		c.Campaigns[n] = typed.Trim(campaign)
	}
	req := wire.IssueRequest{User: c.User, Campaigns: c.Campaigns, Wait: new(wire.Duration(c.Wait))}
	return s.printGrant(valueOf(s.Issue(s, req, c.option())))
}

func (s *session) printGrant(grant wire.Grant, err error) error {
	onePage := func(string) ([]wire.Coupon, string, error) { return grant.Coupons, "", err }
	return printList(s.jsonFlag, "", couponColumns, pager.Walk(onePage))
}

type codeArg struct {
	Code string `arg:"" help:"The coupon's code."`
}

type couponShow struct{ codeArg }

func (c *couponShow) Run(s *session) error { return s.printCoupon(s.Coupon(s, c.Code)) }

type couponList struct {
	Campaign string `type:"name" env:"-" xor:"whose" required:"" help:"A campaign's, in rank order."`
	User     string `env:"-" xor:"whose" required:"" help:"A user's."`
	State    string `type:"name" env:"-" help:"pending, issued, redeemed or revoked."`
}

func (c *couponList) Run(s *session) error {
	coupons := s.Coupons(s, c.Campaign, c.State)
	if c.User != "" {
		coupons = s.UserCoupons(s, client.UserQuery{User: c.User, State: c.State})
	}
	return printList(s.jsonFlag, "No coupons.", couponColumns, coupons)
}

type orderFlags struct {
	codeArg
	Order string `env:"-" required:"" help:"The order."`
	User  string `env:"-" help:"Refuse unless the coupon is this user's."`
	keyFlag
}

type couponRedeem struct{ orderFlags }

type couponUnredeem struct {
	orderFlags
	reasonFlag
}

func (c *couponRedeem) Run(s *session) error {
	return s.printCoupon(valueOf(s.Redeem(s, c.Code, wire.RedeemRequest{Order: c.Order, User: c.User}, c.option())))
}

func (c *couponUnredeem) Run(s *session) error {
	return s.printCoupon(valueOf(s.Unredeem(s, c.Code, wire.RedeemRequest{Order: c.Order, User: c.User}, c.option())))
}

type couponRevoke struct {
	codeArg
	Restock      bool `env:"-" help:"Put one unit back on offer."`
	RestoreLimit bool `env:"-" help:"Let the user have another."`
	keyFlag
	reasonFlag
}

func (c *couponRevoke) Run(s *session) error {
	req := wire.RevokeRequest{Restock: c.Restock, RestoreLimit: c.RestoreLimit}
	return s.printCoupon(valueOf(s.Revoke(s, c.Code, req, c.option())))
}
