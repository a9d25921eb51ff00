package losses_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/model"
)

func TestAnotherServerShowsALossAndAcceptsIt(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.makeSequence()
	s.makeCampaign("a", coupon.CampaignSpec{Stock: 5})
	s.create(2)
	rewind := s.snapshot()
	s.create(3)
	must(s.coupons.Issue(ctx, coupon.Request{User: "u", Campaigns: []string{"a"}}))
	rewind()
	c := s.connect()
	redistest.Eventually(t, "both alarms", func() bool { return len(must(c.Alarms(ctx)).Items) == 2 })
	assert.Equal(t, "sequence:s", must(c.Alarms(ctx)).Items[1].Subject)
	stopped := must(c.Losses(ctx)).Items
	require.Len(t, stopped, 2)
	assert.EqualValues(t, 6, stopped[1].Loss.Next)
	assert.False(t, must(c.AuditSequence(ctx, "s")).OK)
	assert.Equal(t, model.LossRewound, must(c.AuditCampaign(ctx, "a")).Loss.Cause)
	_, err := c.CreateTicket(ctx, "s", wire.TicketRequest{})
	require.ErrorIs(t, err, client.ErrRewound)

	accepted := must(c.AcceptLoss(ctx, wire.AcceptLossRequest{Sequence: new("s")}))
	want := wire.Acceptance{Sequence: "s", Accepted: true, Loss: stopped[1].Loss, Next: 6, Skipped: 3}
	assert.Equal(t, want, accepted)
	assert.False(t, s.accept().Accepted)
	assert.EqualValues(t, 6, s.create(1))
	assert.True(t, must(c.AuditSequence(ctx, "s")).OK)
	assert.Len(t, must(c.Alarms(ctx)).Items, 1)

	assert.True(t, must(s.coupons.AcceptLoss(ctx)).Accepted)
	redistest.Eventually(t, "the alarm to end", func() bool { return len(must(c.Alarms(ctx)).Items) == 0 })
	must(c.Issue(ctx, wire.IssueRequest{User: "u", Campaigns: []string{"a"}}))
	assert.True(t, must(c.AuditCampaign(ctx, "a")).OK)
}

func TestASequenceThatWasLostWholeRepeatsNoNumber(t *testing.T) {
	for name, isMadeFirst := range map[string]bool{"made, then accepted": true, "accepted, then made": false} {
		t.Run(name, func(t *testing.T) {
			s, ctx := newSite(t), t.Context()
			rewind := s.snapshot()
			s.makeSequence()
			s.create(4)
			rewind()
			audit := must(s.tickets.Audit(ctx, "s"))
			assert.False(t, audit.OK)
			assert.Len(t, audit.Problems, 2)
			if isMadeFirst {
				s.makeSequence()
			}
			assert.EqualValues(t, 5, s.accept().Next)
			s.makeSequence()
			assert.EqualValues(t, 5, s.create(1))
			assert.EqualValues(t, 4, must(s.tickets.Sequence(ctx, "s")).Gaps)
			assert.Empty(t, must(s.tickets.Audit(ctx, "s")).Problems)
		})
	}
}

func TestTheAuditOfALostCampaignFails(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.stop()
	assert.Len(t, must(s.coupons.Audit(ctx, "a")).Problems, 2)
	_, err := s.coupons.AuditAll(ctx)
	assert.ErrorIs(t, err, client.ErrRewound)
}

func TestAWrongNextAcceptsNothing(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.makeSequence()
	s.create(3)
	s.stop()
	c := s.connect()
	for _, req := range []wire.AcceptLossRequest{
		{Next: new(int64(9))},
		{Sequence: new("")},
		{Sequence: new("s"), Next: new(int64(0))},
		{Sequence: new("s"), Next: new(int64(3))},
		{Sequence: new("s"), Next: new(int64(1e12))},
	} {
		_, err := c.AcceptLoss(ctx, req)
		require.ErrorIs(t, err, client.ErrInvalid)
	}
	assert.Len(t, must(c.Losses(ctx)).Items, 2)

	req := wire.AcceptLossRequest{Sequence: new("s"), Next: new(int64(100))}
	assert.EqualValues(t, 96, must(c.AcceptLoss(ctx, req)).Skipped)
	assert.EqualValues(t, 100, s.create(1))
	assert.False(t, must(c.AcceptLoss(ctx, req)).Accepted)
	req.Next = new(int64(200))
	_, err := c.AcceptLoss(ctx, req)
	assert.ErrorIs(t, err, client.ErrConflict)
}
