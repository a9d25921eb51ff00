package coupon

import (
	"cmp"
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/store"
)

const (
	maxStock        = 1_000_000_000_000 // far inside the 14 digits that Lua prints exactly
	reapChunk       = 256
	maxCampaignPage = 250 // a campaign is many times a coupon's work to read
)

// CampaignResult is a campaign after a change.
type CampaignResult struct {
	Campaign Campaign
	Replayed bool
}

// checkChange checks what every request to change a campaign has, and returns its author.
func checkChange(ctx context.Context, campaign, key string) (author string, err error) {
	author, err = authorOf(ctx)
	return author, cmp.Or(check.Name("id", campaign), check.IdempotencyKey(key), err)
}

func checkVersion(version string) error {
	return check.Optional("If-Match", version, check.MaxNameBytes)
}

// changeReply is a [CampaignResult], with what only this package needs to know.
type changeReply struct {
	CampaignResult
	isDue bool
}

func (i *Issuer) change(ctx context.Context, step codec.Step) (CampaignResult, error) {
	reply, err := i.sendChange(ctx, step)
	return reply.CampaignResult, err
}

func (i *Issuer) sendChange(ctx context.Context, step codec.Step) (changeReply, error) {
	reply, err := i.scope.Do(ctx, step)
	for err == nil && reply.Kind == codec.Again {
		reply, err = i.scope.Do(ctx, step) // each try settles more of an expired campaign's reservations
	}
	if err != nil {
		return changeReply{}, err
	}
	return readChange(reply), nil
}

func readChange(reply codec.Reply) changeReply {
	c := readStoredCampaign(reply.Part())
	c.Waves = readWaves(reply.Text())
	c.Version = reply.Text()
	return changeReply{CampaignResult{c.Campaign, reply.Replayed()}, c.isDue}
}

// TopUpRequest changes a campaign's stock, or that of its open or next wave. A pool takes it only for a wave.
type TopUpRequest struct {
	Campaign string
	// One of these is given. At most what remains can be removed.
	Add, Remove int64
	// IfVersion is as in [UpdateRequest].
	IfVersion      string
	IdempotencyKey string
}

func (req TopUpRequest) validate() error {
	switch {
	case req.Remove == 0:
		return check.Range("add", req.Add, 1, maxStock)
	case req.Add != 0:
		return fault.Field("remove", "and add cannot both be given")
	}
	return check.Range("remove", req.Remove, 1, maxStock)
}

// TopUp adds or removes stock, at once in every process.
func (i *Issuer) TopUp(ctx context.Context, req TopUpRequest) (result CampaignResult, err error) {
	ctx, span := i.trace(ctx, "coupon.TopUp", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err := cmp.Or(err, req.validate(), checkVersion(req.IfVersion)); err != nil {
		return CampaignResult{}, err
	}
	units := req.Add - req.Remove
	receipt := digest.Receipt(req.IdempotencyKey, []string{"topup"}, codec.Int(units))
	topUp := couponscript.Topup{
		Name: req.Campaign, Add: units, MaxStock: maxStock, Receipt: receipt, IfVersion: req.IfVersion, Author: author,
	}
	return i.change(ctx, topUp.Step())
}

// DeleteRequest ends a campaign.
type DeleteRequest struct {
	Campaign string
	// IfVersion is as in [UpdateRequest].
	IfVersion string
	// IdempotencyKey keeps a repeat from deleting a new campaign of the same id.
	IdempotencyKey string
}

// DeleteCampaign ends a campaign with its coupons, and returns it as it was; its events stay. It then frees their
// memory in chunks. If ctx ends first, any server finishes that, as do later writes.
func (i *Issuer) DeleteCampaign(ctx context.Context, req DeleteRequest) (result CampaignResult, err error) {
	ctx, span := i.trace(ctx, "coupon.DeleteCampaign", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err := cmp.Or(err, checkVersion(req.IfVersion)); err != nil {
		return CampaignResult{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"delete", req.Campaign})
	deletion := couponscript.Delete{Name: req.Campaign, Receipt: receipt, IfVersion: req.IfVersion, Author: author}
	result, err = i.change(ctx, deletion.Step())
	for more := err == nil; more; {
		reply, _ := i.scope.Do(ctx, couponscript.Reap{Limit: reapChunk}.Step())
		more = reply.Kind == codec.Again
	}
	return result, err
}

// Campaign returns one campaign, with all its waves.
func (i *Issuer) Campaign(ctx context.Context, id string) (campaign Campaign, err error) {
	ctx, span := i.trace(ctx, "coupon.Campaign", id)
	defer span.End(&err)
	stored, err := i.readSettled(ctx, couponscript.Campaign{Name: id, WithWaves: true})
	return stored.Campaign, err
}

// CampaignSummary is [Issuer.Campaign] without the list of waves, so its cost does not grow with them.
func (i *Issuer) CampaignSummary(ctx context.Context, id string) (campaign Campaign, err error) {
	ctx, span := i.trace(ctx, "coupon.CampaignSummary", id)
	defer span.End(&err)
	stored, err := i.readSettled(ctx, couponscript.Campaign{Name: id})
	return stored.Campaign, err
}

// readSettled does not show a unit as reserved just because nobody has called since its reservation lapsed.
func (i *Issuer) readSettled(ctx context.Context, read couponscript.Campaign) (storedCampaign, error) {
	s, err := i.readSnapshot(ctx, read)
	if s.isDue {
		i.settle(ctx, read.Name)
		s, err = i.readSnapshot(ctx, read)
	}
	return s.storedCampaign, err
}

// snapshot is a campaign together with the state of the feed at the same moment.
type snapshot struct {
	storedCampaign
	lastEvent, trimmed int64
}

func (i *Issuer) snapshot(ctx context.Context, id string) (snapshot, error) {
	return i.readSnapshot(ctx, couponscript.Campaign{Name: id, WithWaves: true})
}

func (i *Issuer) readSnapshot(ctx context.Context, read couponscript.Campaign) (snapshot, error) {
	if err := check.Name("id", read.Name); err != nil {
		return snapshot{}, err
	}
	reply, err := i.scope.Read(ctx, read.Step())
	if err != nil {
		return snapshot{}, err
	}
	c := readStoredCampaign(reply.Part())
	kept := couponscript.ReadFeedView(reply.Part())
	c.Waves = readWaves(reply.Text())
	c.Version = reply.Text()
	return snapshot{storedCampaign: c, lastEvent: kept.Last, trimmed: kept.After}, nil
}

// CampaignQuery selects a page of campaigns.
type CampaignQuery struct {
	Cursor string
	Limit  int // 100 by default, 1,000 at most
}

// Campaigns lists campaigns in bytewise order of id.
func (i *Issuer) Campaigns(ctx context.Context, q CampaignQuery) (page store.Page[Campaign], err error) {
	ctx, span := i.trace(ctx, "coupon.Campaigns")
	defer span.End(&err)
	return i.listCampaigns(ctx, q, couponscript.Campaigns{})
}

// PublicCampaigns is [Issuer.Campaigns] for a shopper. Campaigns that are not public cost it nothing, and neither
// a page nor its cursor names one.
func (i *Issuer) PublicCampaigns(ctx context.Context, q CampaignQuery) (page store.Page[Campaign], err error) {
	ctx, span := i.trace(ctx, "coupon.PublicCampaigns")
	defer span.End(&err)
	return i.listCampaigns(ctx, q, couponscript.Campaigns{PublicOnly: true})
}

func (i *Issuer) listCampaigns(
	ctx context.Context, q CampaignQuery, read couponscript.Campaigns,
) (store.Page[Campaign], error) {
	limit, err := check.Limit(q.Limit)
	if err := cmp.Or(err, check.Optional("cursor", q.Cursor, check.MaxNameBytes)); err != nil {
		return store.Page[Campaign]{}, err
	}
	read.After = q.Cursor
	read.Limit = int64(min(limit, maxCampaignPage))
	items, next, err := engine.ReadPage(ctx, i.scope, readCampaign, read.Step())
	return store.Page[Campaign]{Items: items, Next: next}, err
}
