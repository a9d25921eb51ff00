package coupon_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

// model is what a campaign with a limit of two should be.
type model struct {
	remaining int64
	paused    bool
	coupons   []*modelCoupon
	used      map[string]int
}

type modelCoupon struct {
	campaign, code, user, order, undone string
	state                               coupon.State
}

type machine struct {
	*coupon.Issuer
	campaigns map[string]*model
	receipts  map[string]string // user and key → the campaigns asked for
	all       []*modelCoupon
	returned  map[*modelCoupon]returned
}

// returned is what revoking a coupon has given back, each 0 or 1.
type returned struct{ stock, allowance int }

func oneOf[T any](t *rapid.T, items ...T) T { return rapid.SampledFrom(items).Draw(t, "") }

func (m *machine) refusal(user string, ids []string) error {
	for _, refuses := range []func(*model) error{
		func(c *model) error { return map[bool]error{true: coupon.ErrPaused}[c.paused] },
		func(c *model) error { return map[bool]error{true: coupon.ErrLimitReached}[c.used[user] >= 2] },
		func(c *model) error { return map[bool]error{true: coupon.ErrSoldOut}[c.remaining == 0] },
	} {
		for _, id := range ids {
			if err := refuses(m.campaigns[id]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *machine) issue(t *rapid.T) {
	user, key, ids := oneOf(t, "u", "v", "w"), oneOf(t, "", "", "j", "k"), oneOf(t, []string{"a"}, []string{"b"}, []string{"a", "b"})
	fn := oneOf[work](t, nil, nil, succeed, fail)
	var grant coupon.Grant
	var err error
	if fn == nil {
		grant, err = m.Issue(t.Context(), request(user, key, ids...))
	} else {
		grant, err = m.IssueWith(t.Context(), request(user, key, ids...), fn)
	}
	want, earlier := m.refusal(user, ids), m.receipts[user+key]
	switch {
	case earlier == fmt.Sprint(ids):
		require.True(t, grant.Replayed, err)
		return
	case earlier != "":
		want = store.ErrKeyReused
	case want == nil && fn != nil:
		want = fn(t.Context(), grant)
	}
	if require.ErrorIs(t, err, want); want != nil {
		return
	}
	for n, id := range ids {
		c, given := m.campaigns[id], &modelCoupon{campaign: id, code: grant.Coupons[n].Code, user: user, state: coupon.Issued}
		c.coupons, m.all = append(c.coupons, given), append(m.all, given)
		c.remaining, c.used[user] = c.remaining-1, c.used[user]+1
	}
	if key != "" {
		m.receipts[user+key] = fmt.Sprint(ids)
	}
}

func (m *machine) change(t *rapid.T) {
	if len(m.all) == 0 {
		t.Skip()
	}
	c, order := oneOf(t, m.all...), oneOf(t, "O1", "O2")
	req, verb := coupon.RedeemRequest{Code: c.code, Order: order}, oneOf(t, "redeem", "unredeem", "revoke")
	want := map[coupon.State]error{coupon.Revoked: coupon.ErrRevoked, coupon.Redeemed: coupon.ErrAlreadyRedeemed}[c.state]
	switch verb {
	case "redeem":
		if want == nil || c.order == order {
			c.state, c.order, want = coupon.Redeemed, order, nil
		}
		require.ErrorIs(t, errOf(m.Redeem(t.Context(), req)), want)
	case "unredeem":
		if c.order == order {
			c.state, c.order, c.undone = coupon.Issued, "", order
		}
		if c.undone == order {
			want = nil
		}
		require.ErrorIs(t, errOf(m.Unredeem(t.Context(), req)), want)
	default:
		restock, restore := oneOf(t, 0, 1), oneOf(t, 0, 1)
		if c.state != coupon.Redeemed {
			given := m.returned[c]
			m.campaigns[c.campaign].remaining += int64(max(restock-given.stock, 0))
			m.campaigns[c.campaign].used[c.user] -= max(restore-given.allowance, 0)
			m.returned[c] = returned{max(restock, given.stock), max(restore, given.allowance)}
			c.state, want = coupon.Revoked, nil
		}
		require.ErrorIs(t, errOf(m.Revoke(t.Context(), coupon.RevokeRequest{Code: c.code, Restock: restock == 1, RestoreLimit: restore == 1})), want)
	}
}

func (m *machine) manage(t *rapid.T) {
	id := oneOf(t, "a", "b")
	c := m.campaigns[id]
	c.remaining, c.paused = c.remaining+1, oneOf(t, false, false, false, true)
	_, err := m.TopUp(t.Context(), coupon.TopUpRequest{Campaign: id, Add: 1})
	require.NoError(t, err)
	_, err = m.UpdateCampaign(t.Context(), id, coupon.CampaignUpdate{Paused: &c.paused})
	require.NoError(t, err)
}

func (m *machine) compare(t *rapid.T) {
	for id, want := range m.campaigns {
		c, _ := m.Campaign(t.Context(), id)
		require.Equal(t, want.remaining, c.Remaining)
		page, _ := m.Coupons(t.Context(), coupon.Query{Campaign: id})
		require.Len(t, page.Items, len(want.coupons))
		for n, got := range page.Items {
			require.Equal(t, *want.coupons[n], modelCoupon{id, got.Code, got.User, got.Order, want.coupons[n].undone, got.State})
		}
		audit, err := m.Audit(t.Context(), id)
		require.True(t, audit.OK, audit.Problems, err)
	}
}

func TestRandomOperationsMatchAModel(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		require.NoError(t, seed.Value.Set("1"))
	}
	d := newDrop(t)
	st := d.redis.Store()
	rapid.Check(t, func(t *rapid.T) {
		d.redis.Do("flushall")
		m := &machine{campaigns: map[string]*model{}, receipts: map[string]string{}}
		m.returned = map[*modelCoupon]returned{}
		m.Issuer, _ = coupon.New(st, coupon.Config{})
		for _, id := range []string{"a", "b"} {
			m.campaigns[id] = &model{remaining: 2, used: map[string]int{}}
			_, _, err := m.CreateCampaign(t.Context(), id, coupon.CampaignSpec{Stock: 2, PerUserLimit: 2})
			require.NoError(t, err)
		}
		t.Repeat(map[string]func(*rapid.T){"issue": m.issue, "issue more": m.issue, "change": m.change, "change more": m.change, "manage": m.manage})
		m.compare(t)
	})
}
