package coupon

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/findings"
	"github.com/firstcome-go/firstcome/internal/losses"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
)

const auditChunk = 256

// Audit is the verdict on a campaign. [model.Audit] has the fields.
type Audit = model.Audit

// Audit checks a campaign's counters, records, indexes and events against each
// other. It reads in chunks and is exact during a live drop: each record is
// compared with the feed as of the moment it was read, and then brought forward
// by later events to the moment at which the counters are read.
// It fails while the namespace is stopped, even for a campaign that was lost whole.
func (i *Issuer) Audit(ctx context.Context, id string) (audit Audit, err error) {
	ctx, span := i.trace(ctx, "coupon.Audit", id)
	defer span.End(&err)
	audit, err = engine.InOneEpoch(ctx, i.scope, func() (Audit, error) { return i.examine(ctx, id) })
	isMissing := errors.Is(err, fault.NotFound)
	if err != nil && !isMissing {
		return Audit{}, err
	}
	loss, lossErr := i.scope.Loss(ctx)
	if loss == nil {
		return audit, cmp.Or(lossErr, err)
	}
	if isMissing {
		audit.Problems = []string{"the campaign does not exist, and may be among what was lost"}
	}
	return losses.Failed(audit, model.Stopped{Namespace: i.scope.Name(), Loss: *loss}), nil
}

func (i *Issuer) examine(ctx context.Context, id string) (Audit, error) {
	a, err := i.beginAudit(ctx, id)
	if err != nil {
		return Audit{}, err
	}
	if err := (feedAudit{id: a}).read(ctx, i); err != nil {
		return Audit{}, err
	}
	return a.verdict(), nil
}

// AuditAll gives the [Issuer.Audit] of every campaign, by id. It reads the feed once for them all, so its time is
// linear in the namespace's data. In return it keeps the tallies of all their coupons in memory together.
// A stopped namespace that has no campaign to fail gives store.ErrRewound.
func (i *Issuer) AuditAll(ctx context.Context) (audits map[string]Audit, err error) {
	ctx, span := i.trace(ctx, "coupon.AuditAll")
	defer span.End(&err)
	return engine.InOneEpoch(ctx, i.scope, func() (map[string]Audit, error) { return i.examineAll(ctx) })
}

func (i *Issuer) examineAll(ctx context.Context) (audits map[string]Audit, _ error) {
	campaigns := pager.Walk(func(cursor string) ([]Campaign, string, error) {
		page, err := i.Campaigns(ctx, CampaignQuery{Cursor: cursor})
		return page.Items, page.Next, err
	})
	auditors := feedAudit{}
	for campaign, err := range campaigns {
		if err != nil {
			return nil, err
		}
		if auditors[campaign.ID], err = i.beginAudit(ctx, campaign.ID); err != nil {
			return nil, err
		}
	}
	if err := auditors.read(ctx, i); err != nil {
		return nil, err
	}
	loss, err := i.scope.Loss(ctx)
	if err != nil {
		return nil, err
	}
	if loss != nil && len(auditors) == 0 {
		return nil, fault.Rewound
	}
	audits = map[string]Audit{}
	for id, a := range auditors {
		audits[id] = a.verdict()
		if loss != nil {
			audits[id] = losses.Failed(audits[id], model.Stopped{Namespace: i.scope.Name(), Loss: *loss})
		}
	}
	return audits, nil
}

// beginAudit reads all that an audit needs but the feed.
func (i *Issuer) beginAudit(ctx context.Context, id string) (*auditor, error) {
	first, err := i.snapshot(ctx, id)
	if err != nil {
		return nil, err
	}
	a := &auditor{issuer: i, seed: maphash.MakeSeed(), users: map[uint64]userTally{}, first: first}
	a.reservations = map[string]reservationTally{}
	if err := a.readRecords(ctx, first.storedCampaign); err != nil {
		return nil, err
	}
	if err := a.readReservations(ctx, first.storedCampaign); err != nil {
		return nil, err
	}
	a.checked = int64(len(a.ranks))
	last, err := i.snapshot(ctx, id)
	if err != nil {
		return nil, err
	}
	if last.gen != first.gen || last.trimmed > first.lastEvent {
		return nil, errAuditOvertaken
	}
	a.last = last
	a.events = stretch{after: max(last.firstEvent-1, last.trimmed), last: last.lastEvent}
	a.eventedStock = last.Stock
	return a, nil
}

// verdict follows the reading of the feed.
func (a *auditor) verdict() Audit {
	last := a.last
	if !a.hasGap && a.eventedStock != last.Stock {
		a.found.Add("the stock is %d, but the events make it %d", last.Stock, a.eventedStock)
	}
	a.compareRecords(last)
	a.compareCounters(last.Campaign)
	a.compareReservations(last)
	a.compareUsers(a.first.storedCampaign, last.storedCampaign)
	if last.Waves != nil {
		a.compareWaves(last.Campaign)
		a.checkWaveLimit(last.widestWaveLimit)
	}
	return Audit{OK: a.found.None(), Checked: a.checked, Problems: a.found.List()}
}

var errAuditOvertaken = fault.New(fault.Conflict,
	"the campaign was replaced or its events trimmed during the audit; run it again")

type auditor struct {
	issuer *Issuer
	seed   maphash.Seed
	found  findings.List
	ranks  []rankTally
	users  map[uint64]userTally

	first, last  snapshot // from before and after the records were read
	checked      int64
	reservations map[string]reservationTally // the live ones, by id

	events       stretch // what it needs of the feed
	eventedStock int64
	hasGap       bool // an event is missing, and it was given none of the later ones
}

// rankTally is what is known of a rank. Text is kept as hashes, so that a
// million coupons fit in little memory.
type rankTally struct {
	readAt          int64  // the last event when the record was read
	record, evented uint64 // the coupon by its record and by the feed as of readAt; 0 if unsettled
	user            uint64
	wave            uint16
	issues          uint8
	// The latest state, by the record or a later event.
	pending, settled, redeemed, revoked, restocked, restored bool
}

// hashOf leaves out the expiry, which follows the campaign's and so can change with no event for the coupon.
func (a *auditor) hashOf(c Coupon) uint64 {
	c.ExpiresAt = time.Time{}
	c.Expired = false
	return maphash.Comparable(a.seed, c)
}

func (a *auditor) observe(r *rankTally, c Coupon) {
	r.wave = uint16(c.Wave)
	r.user = maphash.String(a.seed, c.User)
	r.pending = c.State == Pending
	r.settled = c.State != "" && c.State != Pending
	r.redeemed = c.State == Redeemed
	r.revoked = c.State == Revoked
	r.restocked = c.Restocked
	r.restored = c.LimitRestored
}

func (a *auditor) readRecords(ctx context.Context, c storedCampaign) error {
	size := c.Issued
	if c.Codes == Pool {
		size = c.Stock
	}
	// Grown by appending, the list would for a moment take twice its memory. A damaged counter could be any size.
	const mostAhead = 5_000_000
	a.ranks = make([]rankTally, 0, min(max(size, 0), mostAhead))
	for int64(len(a.ranks)) < size && !a.found.Overwhelmed() {
		read := couponscript.Examine{Name: c.ID, Gen: c.gen, After: int64(len(a.ranks)), Limit: auditChunk}
		reply, err := a.issuer.scope.Read(ctx, read.Step())
		readAt := reply.Int()
		if err != nil || !reply.More() {
			return err
		}
		for reply.More() {
			examined := couponscript.ReadExaminedView(reply.Part())
			record := couponOf(examined.Coupon)
			r := rankTally{readAt: readAt}
			if a.observe(&r, record); r.settled {
				r.record = a.hashOf(record)
				a.users[r.user] = storedTally(examined)
			}
			a.ranks = append(a.ranks, r)
			if examined.Flaw != "" {
				a.found.Add("rank %d %s", len(a.ranks), examined.Flaw)
			}
		}
	}
	return nil
}

func (a *auditor) applyEvent(number int64, event Event, issued int64) {
	c := *event.Coupon
	if c.Rank < 1 || c.Rank > issued {
		a.found.Add("event %d is for rank %d, but %d coupons are issued", number, c.Rank, issued)
		return
	}
	for int64(len(a.ranks)) < c.Rank {
		a.ranks = append(a.ranks, rankTally{})
	}
	r := &a.ranks[c.Rank-1]
	if event.Type == EventCouponIssued {
		if r.issues++; r.issues > 1 {
			a.found.Add("rank %d was issued again by event %d", c.Rank, number)
		}
	}
	if number <= r.readAt {
		r.evented = a.hashOf(c)
		return
	}
	a.observe(r, c)
	a.users[r.user] = changedSince
}

func (a *auditor) compareRecords(last snapshot) {
	whole := last.trimmed < last.firstEvent
	for n, r := range a.ranks {
		switch {
		case r.record == r.evented:
		case r.evented != 0:
			a.found.Add("rank %d differs from its latest event", n+1)
		case whole:
			a.found.Add("rank %d has no event", n+1)
		}
		if r.settled && !r.restored {
			user := a.users[r.user]
			user.held++
			a.users[r.user] = user
			if last.widestLimit > 0 && int64(user.held) > last.widestLimit {
				a.found.Add("rank %d takes its user past the limit of %d", n+1, last.widestLimit)
			} else if user.held > user.indexed {
				a.found.Add("rank %d is not counted against its user", n+1)
			}
		}
	}
}

func (a *auditor) compareCounters(c Campaign) {
	compare := func(name string, counter int64, counts func(rankTally) bool) {
		var records int64
		for _, r := range a.ranks {
			if counts(r) {
				records++
			}
		}
		if records != counter {
			a.found.Add("the campaign counts %d %s coupons, but the records show %d", counter, name, records)
		}
	}
	compare("issued", c.Issued-c.Pending, func(r rankTally) bool { return r.settled })
	compare("redeemed", c.Redeemed, func(r rankTally) bool { return r.redeemed })
	compare("revoked", c.Revoked, func(r rankTally) bool { return r.revoked })
	compare("restocked", c.Restocked, func(r rankTally) bool { return r.restocked })
	if c.Remaining < 0 {
		a.found.Add("oversold: %d issued and %d restocked from a stock of %d, with %d reserved",
			c.Issued, c.Restocked, c.Stock, c.Reserved)
	}
}
