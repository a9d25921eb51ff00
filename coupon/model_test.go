package coupon_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

// model is what a campaign with a limit of two should be.
type model struct {
	remaining int64
	paused    bool
	expiresAt time.Time
	deleted   bool
	coupons   []*modelCoupon
	used      map[string]int
}

func (c *model) hasExpired() bool { return !c.expiresAt.IsZero() && c.expiresAt.Before(time.Now()) }

type modelCoupon struct {
	campaign, code, user, order, undone string
	state                               coupon.State
}

type machine struct {
	*coupon.Issuer
	campaigns    map[string]*model
	receipts     map[string]receipt // by user and key
	all          []*modelCoupon
	returned     map[*modelCoupon]returned
	reservations []*modelReservation // in order of arrival
	reached      map[string]bool     // the ends that reservations have come to, in any run
}

// receipt is what a key has won. It is void once all its campaigns are deleted.
type receipt struct {
	ids       string
	campaigns []*model
}

func (r receipt) idsUnlessVoid() string {
	if slices.ContainsFunc(r.campaigns, func(c *model) bool { return !c.deleted }) {
		return r.ids
	}
	return ""
}

func (m *machine) named(ids []string) (campaigns []*model) {
	for _, id := range ids {
		campaigns = append(campaigns, m.campaigns[id])
	}
	return campaigns
}

// returned is what revoking a coupon has given back, each 0 or 1.
type returned struct{ stock, allowance int }

func oneOf[T any](t *rapid.T, items ...T) T { return rapid.SampledFrom(items).Draw(t, "") }

func (m *machine) refusal(user string, ids []string) error {
	for _, refuses := range []func(*model) error{
		func(c *model) error {
			if c.hasExpired() {
				return coupon.ErrClosed
			}
			return map[bool]error{true: coupon.ErrPaused}[c.paused]
		},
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
	user := oneOf(t, "u", "v", "w")
	key := oneOf(t, "", "", "j", "k")
	ids := oneOf(t, []string{"a"}, []string{"b"}, []string{"a", "b"})
	fn := oneOf[work](t, nil, nil, succeed, fail)
	var grant coupon.Grant
	var err error
	if fn == nil {
		grant, err = m.Issue(t.Context(), request(user, key, ids...))
	} else {
		grant, err = m.IssueWith(t.Context(), request(user, key, ids...), fn)
	}
	want, earlier := m.refusal(user, ids), m.receipts[user+key].idsUnlessVoid()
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
	take(user, m.named(ids), 1)
	m.grant(user, ids, grant)
	if key != "" {
		m.receipts[user+key] = receipt{fmt.Sprint(ids), m.named(ids)}
	}
}

// take gives a user units of each campaign, or with a negative number takes them back.
func take(user string, campaigns []*model, units int) {
	for _, c := range campaigns {
		c.remaining -= int64(units)
		c.used[user] += units
	}
}

func (m *machine) grant(user string, ids []string, grant coupon.Grant) {
	for n, id := range ids {
		given := &modelCoupon{campaign: id, code: grant.Coupons[n].Code, user: user, state: coupon.Issued}
		m.campaigns[id].coupons = append(m.campaigns[id].coupons, given)
		m.all = append(m.all, given)
	}
}

func (m *machine) change(t *rapid.T) {
	if len(m.all) == 0 {
		t.Skip()
	}
	c, order := oneOf(t, m.all...), oneOf(t, "O1", "O2")
	req, verb := coupon.RedeemRequest{Code: c.code, Order: order}, oneOf(t, "redeem", "unredeem", "revoke")
	refusals := map[coupon.State]error{coupon.Revoked: coupon.ErrRevoked, coupon.Redeemed: coupon.ErrAlreadyRedeemed}
	want := refusals[c.state]
	switch verb {
	case "redeem":
		if want == nil && m.campaigns[c.campaign].hasExpired() {
			want = coupon.ErrExpired
		}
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
		require.ErrorIs(
			t,
			errOf(
				m.Revoke(
					t.Context(),
					coupon.RevokeRequest{Code: c.code, Restock: restock == 1, RestoreLimit: restore == 1},
				),
			),
			want,
		)
	}
}

func (m *machine) manage(t *rapid.T) {
	id := oneOf(t, "a", "b")
	c := m.campaigns[id]
	c.remaining++
	m.settle()
	c.paused = oneOf(t, false, false, false, true)
	_, err := m.TopUp(t.Context(), coupon.TopUpRequest{Campaign: id, Add: 1})
	require.NoError(t, err)
	pause := coupon.UpdateRequest{Campaign: id}
	pause.Paused = &c.paused
	_, err = m.UpdateCampaign(t.Context(), pause)
	require.NoError(t, err)
}

// moveExpiry draws times that are past, or too far off to come during the test.
func (m *machine) moveExpiry(t *rapid.T) {
	id := oneOf(t, "a", "b")
	if oneOf(t, false, true) {
		m.setExpiry(t, id, -time.Hour)
		m.compareReservations(t)
	}
	m.setExpiry(t, id, oneOf(t, 0, 0, 30*time.Minute, 80*time.Minute, -time.Hour))
}

// setExpiry clears the expiry if it is given 0.
func (m *machine) setExpiry(t *rapid.T, id string, after time.Duration) {
	var at time.Time
	if after != 0 {
		at = time.UnixMilli(time.Now().Add(after).UnixMilli())
	}
	m.campaigns[id].expiresAt = at
	update := coupon.UpdateRequest{Campaign: id}
	update.ExpiresAt = &at
	require.NoError(t, errOf(m.UpdateCampaign(t.Context(), update)))
}

func (m *machine) create(t *rapid.T, id string) {
	m.campaigns[id] = &model{remaining: 2, used: map[string]int{}}
	_, _, err := m.CreateCampaign(t.Context(), id, coupon.CampaignSpec{Stock: 2, PerUserLimit: 2})
	require.NoError(t, err)
}

func (m *machine) recreate(t *rapid.T) {
	id := oneOf(t, "a", "b")
	require.NoError(t, errOf(m.DeleteCampaign(t.Context(), coupon.DeleteRequest{Campaign: id})))
	m.campaigns[id].deleted = true
	m.all = slices.DeleteFunc(m.all, func(c *modelCoupon) bool { return c.campaign == id })
	m.create(t, id)
}

func (m *machine) compare(t *rapid.T) {
	for id, want := range m.campaigns {
		c, _ := m.Campaign(t.Context(), id)
		require.Equal(t, want.remaining, c.Remaining)
		page, _ := m.Coupons(t.Context(), coupon.Query{Campaign: id})
		require.Len(t, page.Items, len(want.coupons))
		for n, got := range page.Items {
			require.Equal(
				t,
				*want.coupons[n],
				modelCoupon{id, got.Code, got.User, got.Order, want.coupons[n].undone, got.State},
			)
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
	st, reached := d.redis.Store(), map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		d.redis.Do("flushall")
		m := &machine{campaigns: map[string]*model{}, receipts: map[string]receipt{}, reached: reached}
		m.returned = map[*modelCoupon]returned{}
		m.Issuer, _ = coupon.New(st, coupon.Config{})
		m.create(t, "a")
		m.create(t, "b")
		t.Repeat(map[string]func(*rapid.T){
			"issue": m.issue, "issue more": m.issue, "change": m.change, "change more": m.change, "manage": m.manage,
			"reserve": m.reserve, "rush": m.rush, "check out": m.checkOut, "check out more": m.checkOut,
			"move expiry": m.moveExpiry, "recreate": m.recreate,
			"": m.compareReservations, // after every step
		})
		m.compare(t)
	})
	for _, end := range []string{"confirmed", "released", "expired campaign_expired", "expired campaign_deleted"} {
		require.True(t, reached[end], "no reservation was %s", end)
	}
}
