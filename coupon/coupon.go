package coupon

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
)

// State is where a coupon is in its life.
type State string

// The states of a coupon.
const (
	Pending  State = "pending"
	Issued   State = "issued"
	Redeemed State = "redeemed"
	Revoked  State = "revoked"
)

// Coupon is one unit of a campaign's stock, given to a user. Its JSON is that of the HTTP API and of exports.
type Coupon struct {
	Campaign string    `json:"campaign"`
	Code     string    `json:"code"`
	User     string    `json:"user"`
	Rank     int64     `json:"rank"` // 1 for the campaign's first coupon, and so on
	State    State     `json:"state"`
	IssuedAt time.Time `json:"issued_at"`

	Order      string    `json:"order,omitzero"` // of a redeemed coupon
	RedeemedAt time.Time `json:"redeemed_at,omitzero"`

	RevokedAt     time.Time `json:"revoked_at,omitzero"`
	Restocked     bool      `json:"restocked,omitzero"`
	LimitRestored bool      `json:"limit_restored,omitzero"`
}

// readCoupon reads couponView of lua/lib/coupon/coupon.lua. An unissued code has no State.
func readCoupon(f codec.Fields) Coupon {
	c := Coupon{Campaign: f.Text(), Code: f.Text()}
	state := f.Text()
	c.Rank, c.IssuedAt, c.User, c.Order = f.Int(), f.Time(), f.Text(), f.Text()
	switch changedAt, returned := f.Time(), f.Text(); state {
	case "p":
		c.State = Pending
	case "i":
		c.State = Issued
	case "r":
		c.State, c.RedeemedAt = Redeemed, changedAt
	case "v":
		c.State, c.RevokedAt = Revoked, changedAt
		c.Restocked, c.LimitRestored = strings.Contains(returned, "s"), strings.Contains(returned, "l")
	}
	return c
}

// Coupon finds a coupon by its code, ignoring case and surrounding space.
func (i *Issuer) Coupon(ctx context.Context, code string) (Coupon, error) {
	key, err := codeKey(code)
	if err != nil {
		return Coupon{}, err
	}
	reply, err := i.scope.Read(ctx, "coupon", key)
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
func (i *Issuer) Coupons(ctx context.Context, q Query) (store.Page[Coupon], error) {
	if !slices.Contains([]State{"", Pending, Issued, Redeemed, Revoked}, q.State) {
		return store.Page[Coupon]{}, fault.Field("state", "must be pending, issued, redeemed or revoked")
	}
	page, err := i.couponPage(ctx, check.Name("id", q.Campaign), "ranked", q.Campaign, q.Cursor, q.Limit, q.State == Pending)
	if q.State != "" {
		page.Items = slices.DeleteFunc(page.Items, func(c Coupon) bool { return c.State != q.State })
	}
	return page, err
}

// UserQuery selects a page of a user's coupons.
type UserQuery struct {
	User       string
	PublicOnly bool
	Cursor     string
	Limit      int // 100 by default, 1,000 at most
}

// UserCoupons lists a user's coupons: the newest campaign first, and the newest coupon first within it.
func (i *Issuer) UserCoupons(ctx context.Context, q UserQuery) (store.Page[Coupon], error) {
	return i.couponPage(ctx, checkUser(q.User), "owned", q.User, q.Cursor, q.Limit, q.PublicOnly)
}

func (i *Issuer) couponPage(ctx context.Context, invalid error, step, subject, cursor string, limit int, only bool) (store.Page[Coupon], error) {
	limit, limitErr := check.Limit(limit)
	gen, rank, cursorErr := parseCursor(cursor)
	if err := cmp.Or(invalid, limitErr, cursorErr); err != nil {
		return store.Page[Coupon]{}, err
	}
	items, next, err := engine.ReadPage(ctx, i.scope, readCoupon, step, subject, gen, rank, codec.Int(limit), codec.Bool(only))
	return store.Page[Coupon]{Items: items, Next: next}, err
}

func parseCursor(cursor string) (gen, rank string, err error) {
	if cursor == "" {
		return "", "0", nil
	}
	gen, rank, _ = strings.Cut(cursor, ".")
	for _, part := range []string{gen, rank} {
		if n, err := strconv.ParseUint(part, 10, 44); err != nil || n == 0 || part[0] == '0' {
			return "", "", fault.Field("cursor", "did not come from this list")
		}
	}
	return gen, rank, nil
}

func checkUser(user string) error { return check.Text("user", user, check.MaxTextBytes) }
