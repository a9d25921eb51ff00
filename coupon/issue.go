package coupon

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// NoWait is the Wait of a request that gives [ErrBusy] rather than join a line.
const NoWait time.Duration = -1

// Request asks for one coupon from each of its campaigns: all of them or none.
type Request struct {
	User      string
	Campaigns []string
	// IdempotencyKey makes the request safe to send again, for as long as its
	// coupons exist. It is scoped to the user.
	IdempotencyKey string
	// Wait bounds the time in line, as does the context. The default is 24 hours; see [NoWait].
	Wait time.Duration
	// PublicOnly makes it a shopper's request. A campaign that is not public is then store.ErrNotFound, and one
	// with a ReservationTTL is [ErrForbidden]. What a shopper has won is never replayed to another caller.
	PublicOnly bool
}

// Grant is the coupons of one request, in order of campaign id.
type Grant struct {
	// Coupons has one for each campaign. One whose campaign has been deleted
	// since it was granted is [Revoked], and has no code or rank.
	Coupons []Coupon
	// Replayed is set when an earlier request with the same key won them.
	Replayed bool
	// Token is set by [Issuer.IssueWith]: a fencing token that rises with
	// every hold on any campaign of the namespace.
	Token int64
}

// Issue decides a request. It checks, in order: [Request.PublicOnly], the key's receipt,
// that the campaigns exist, that they are open, the user's limit, and the stock.
func (i *Issuer) Issue(ctx context.Context, req Request) (grant Grant, err error) {
	ctx, span := i.trace(ctx, "coupon.Issue", req.Campaigns...)
	defer span.End(&err)
	names, maxWait, err := req.validate()
	if err := cmp.Or(err, lease.OutsideCampaigns(ctx)); err != nil {
		return Grant{}, err
	}
	receipt, codes := req.receipt(), newCodes(len(names))
	step := func(ask engine.Ask) codec.Step {
		return couponscript.Issue{
			Phase: ask.Phase, Names: names, Wait: ask.Wait, PublicOnly: req.PublicOnly,
			User: req.User, Receipt: receipt, Codes: codes,
		}.Step().WithWeight(len(names))
	}
	reply, _, err := i.scope.Await(ctx, engine.Waiter{ID: codes, Key: receipt, MaxWait: maxWait, Step: step})
	if reply.Kind != codec.Brief {
		return readGrant(reply), err
	}
	v := couponscript.ReadBriefView(reply.Part())
	issued := Coupon{
		Campaign: names[0], Code: v.Code, User: req.User, Rank: v.Rank, State: Issued, IssuedAt: v.IssuedAt,
		ExpiresAt: v.ExpiresAt, Wave: int(v.Wave),
	}
	return Grant{Coupons: []Coupon{issued}}, nil
}

func readGrant(reply codec.Reply) Grant {
	return Grant{Replayed: reply.Replayed(), Coupons: codec.Items(reply, readCoupon)}
}

// validate returns the campaigns in lock order, and the wait allowed.
func (req *Request) validate() (names []string, maxWait time.Duration, err error) {
	maxWait, err = maxWaitOf(req.Wait)
	userErr := cmp.Or(checkUser(req.User), check.Visible("user", req.User))
	if err := cmp.Or(userErr, check.IdempotencyKey(req.IdempotencyKey), err); err != nil {
		return nil, 0, err
	}
	if len(req.Campaigns) == 0 || len(req.Campaigns) > check.MaxCampaigns {
		return nil, 0, fault.Field("campaigns", "must name between 1 and %d campaigns", check.MaxCampaigns)
	}
	sorted := req.Campaigns
	if len(sorted) > 1 {
		sorted = slices.Sorted(slices.Values(sorted))
	}
	for n, name := range sorted {
		if err := check.Name("campaigns", name); err != nil {
			return nil, 0, err
		}
		if n > 0 && name == sorted[n-1] {
			return nil, 0, fault.Field("campaigns", "names %q twice", name)
		}
	}
	return sorted, maxWait, nil
}

func maxWaitOf(wait time.Duration) (time.Duration, error) {
	if wait == NoWait {
		return 0, nil
	}
	return cmp.Or(wait, check.MaxWait), check.Wait(wait)
}

func (req *Request) receipt() string {
	if req.IdempotencyKey == "" {
		return ""
	}
	return digest.Of(req.User, req.IdempotencyKey)
}
