package coupon

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

// State is where a coupon is in its life.
type State = model.CouponState

// The states of a coupon.
const (
	Pending  = model.CouponPending
	Issued   = model.CouponIssued
	Redeemed = model.CouponRedeemed
	Revoked  = model.CouponRevoked
)

// Coupon is one unit of a campaign's stock, given to a user. [model.Coupon] has the fields.
type Coupon = model.Coupon

func readCoupon(f codec.Fields) Coupon { return couponOf(couponscript.ReadCouponView(f)) }

// couponOf gives an unissued code no State.
func couponOf(v couponscript.CouponView) Coupon {
	c := Coupon{
		Campaign: v.Campaign, Code: v.Code, Rank: v.Rank, IssuedAt: v.IssuedAt, User: v.User, Order: v.Order,
		ExpiresAt: v.ExpiresAt, Expired: v.Expired, Wave: int(v.Wave),
		Name: v.DisplayName, Metadata: Metadata(v.Metadata),
	}
	switch v.State {
	case "p":
		c.State = Pending
	case "i":
		c.State = Issued
	case "r":
		c.State = Redeemed
		c.RedeemedAt = v.ChangedAt
	case "v":
		c.State = Revoked
		c.RevokedAt = v.ChangedAt
		c.Restocked = strings.Contains(v.Returned, "s")
		c.LimitRestored = strings.Contains(v.Returned, "l")
	}
	return c
}

// Coupon finds a coupon by its code, ignoring case and surrounding space.
func (i *Issuer) Coupon(ctx context.Context, code string) (coupon Coupon, err error) {
	ctx, span := i.trace(ctx, "coupon.Coupon")
	defer span.End(&err)
	keys, err := typedKeys(code)
	if err != nil {
		return Coupon{}, err
	}
	reply, err := i.scope.Read(ctx, couponscript.Coupon{Keys: keys}.Step())
	return readCoupon(reply.Part()), err
}

// Query selects a page of a campaign's coupons.
type Query struct {
	Campaign string
	// State keeps only coupons in that state. Only [Pending] is indexed; other
	// states thin out each page.
	State  State
	Cursor string
	Limit  int // 100 by default, 1,000 at most
}

// Coupons lists a campaign's coupons in rank order.
func (i *Issuer) Coupons(ctx context.Context, q Query) (page store.Page[Coupon], err error) {
	ctx, span := i.trace(ctx, "coupon.Coupons", q.Campaign)
	defer span.End(&err)
	at, err := parsePage(q.Cursor, q.Limit)
	if err := cmp.Or(checkStateFilter(q.State), check.Name("id", q.Campaign), err); err != nil {
		return store.Page[Coupon]{}, err
	}
	read := couponscript.Ranked{
		Name: q.Campaign, Gen: at.gen, After: at.rank, Limit: at.limit, PendingOnly: q.State == Pending,
	}
	page, err = i.couponPage(ctx, read.Step())
	page.Items = keepInState(q.State, page.Items)
	return page, err
}

func checkStateFilter(s State) error {
	if !slices.Contains([]State{"", Pending, Issued, Redeemed, Revoked}, s) {
		return fault.Field("state", "must be pending, issued, redeemed or revoked")
	}
	return nil
}

// keepInState keeps the coupons in a state, or all if it is empty.
func keepInState(s State, coupons []Coupon) []Coupon {
	return slices.DeleteFunc(coupons, func(c Coupon) bool { return s != "" && c.State != s })
}

// UserQuery selects a page of a user's coupons.
type UserQuery struct {
	User string
	// PublicOnly keeps what a shopper may see: the coupons that are not pending,
	// of campaigns that are public or visible to their owners.
	PublicOnly bool
	// State keeps only coupons in that state.
	State  State
	Cursor string
	Limit  int // 100 by default, 1,000 at most
}

// maxReadsInPage bounds the scripts that one page of a list may take. Each reads a bounded number of records.
const maxReadsInPage = 10

// UserCoupons lists a user's coupons: the newest campaign first, and the newest coupon first within it.
// A page is short, or empty, and has a cursor if it had to pass over very many that it does not show.
func (i *Issuer) UserCoupons(ctx context.Context, q UserQuery) (page store.Page[Coupon], err error) {
	ctx, span := i.trace(ctx, "coupon.UserCoupons")
	defer span.End(&err)
	at, err := parsePage(q.Cursor, q.Limit)
	if err := cmp.Or(checkUser(q.User), checkStateFilter(q.State), err); err != nil {
		return store.Page[Coupon]{}, err
	}
	for range maxReadsInPage {
		read := couponscript.Owned{User: q.User, Gen: at.gen, Rank: at.rank, Limit: at.limit, PublicOnly: q.PublicOnly}
		part, err := i.couponPage(ctx, read.Step())
		if err != nil {
			return store.Page[Coupon]{}, err
		}
		part.Items = keepInState(q.State, part.Items)
		page.Items = append(page.Items, part.Items...)
		page.Next = part.Next
		missing := int(at.limit) - len(part.Items)
		if page.Next == "" || missing == 0 {
			break
		}
		at, err = parsePage(page.Next, missing)
		if err != nil {
			return store.Page[Coupon]{}, err
		}
	}
	return page, nil
}

func (i *Issuer) couponPage(ctx context.Context, read codec.Step) (store.Page[Coupon], error) {
	items, next, err := engine.ReadPage(ctx, i.scope, readCoupon, read)
	// A script sends a campaign's name and metadata only with the first of its coupons.
	for n := 1; n < len(items); n++ {
		if previous := items[n-1]; items[n].Campaign == previous.Campaign {
			items[n].Name = previous.Name
			items[n].Metadata = previous.Metadata
		}
	}
	return store.Page[Coupon]{Items: items, Next: next}, err
}

// pageStart is where a page of coupons starts, and its size.
type pageStart struct {
	gen         string
	rank, limit int64
}

func parsePage(cursor string, limit int) (pageStart, error) {
	limit, err := check.Limit(limit)
	if err != nil || cursor == "" {
		return pageStart{limit: int64(limit)}, err
	}
	gen, rank, _ := strings.Cut(cursor, ".")
	for _, part := range []string{gen, rank} {
		if n, err := strconv.ParseUint(part, 10, 44); err != nil || n == 0 || part[0] == '0' {
			return pageStart{}, fault.Field("cursor", "did not come from this list")
		}
	}
	return pageStart{gen, codec.ParseInt(rank), int64(limit)}, nil
}

func checkUser(user string) error { return check.Text("user", user, check.MaxTextBytes) }
