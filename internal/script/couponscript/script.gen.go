// Code generated from internal/schema. DO NOT EDIT.

// Package couponscript builds the steps of lua/coupon, and reads their replies.
package couponscript

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Issue holds the arguments of lua/coupon/steps/issue.lua.
type Issue struct {
	Phase      string
	Names      []string
	Wait       time.Duration
	PublicOnly bool
	User       string
	Receipt    string
	Codes      string
}

// Step encodes the call.
func (v Issue) Step() codec.Step {
	return codec.Step{
		Name:   "issue",
		Shared: 1,
		Args: []string{
			v.Phase,
			codec.List(v.Names),
			codec.Duration(v.Wait),
			codec.Bool(v.PublicOnly),
			v.User,
			v.Receipt,
			v.Codes,
		},
	}
}

// Prepare holds the arguments of lua/coupon/steps/prepare.lua.
type Prepare struct {
	Phase      string
	Names      []string
	Wait       time.Duration
	PublicOnly bool
	User       string
	Receipt    string
	Codes      string
	Secret     string
	TTL        time.Duration
	Number     string
}

// Step encodes the call.
func (v Prepare) Step() codec.Step {
	return codec.Step{
		Name: "prepare",
		Args: []string{
			v.Phase,
			codec.List(v.Names),
			codec.Duration(v.Wait),
			codec.Bool(v.PublicOnly),
			v.User,
			v.Receipt,
			v.Codes,
			v.Secret,
			codec.Duration(v.TTL),
			v.Number,
		},
	}
}

// Conclude holds the arguments of lua/coupon/steps/conclude.lua.
type Conclude struct {
	Secret  string
	Verdict string
}

// Step encodes the call.
func (v Conclude) Step() codec.Step {
	return codec.Step{
		Name:   "conclude",
		Urgent: true,
		Args: []string{
			v.Secret,
			v.Verdict,
		},
	}
}

// Redeem holds the arguments of lua/coupon/steps/redeem.lua.
type Redeem struct {
	Undo    bool
	Keys    []string
	Order   string
	User    string
	Receipt string
	Author  string
}

// Step encodes the call.
func (v Redeem) Step() codec.Step {
	return codec.Step{
		Name:   "redeem",
		Weight: 2,
		Args: []string{
			codec.Bool(v.Undo),
			codec.List(v.Keys),
			v.Order,
			v.User,
			v.Receipt,
			v.Author,
		},
	}
}

// Revoke holds the arguments of lua/coupon/steps/revoke.lua.
type Revoke struct {
	Keys         []string
	Restock      bool
	RestoreLimit bool
	Receipt      string
	Author       string
}

// Step encodes the call.
func (v Revoke) Step() codec.Step {
	return codec.Step{
		Name:   "revoke",
		Weight: 2,
		Args: []string{
			codec.List(v.Keys),
			codec.Bool(v.Restock),
			codec.Bool(v.RestoreLimit),
			v.Receipt,
			v.Author,
		},
	}
}

// Lock holds the arguments of lua/coupon/steps/lock.lua.
type Lock struct {
	Phase   string
	Name    string
	Secret  string
	TTL     time.Duration
	Wait    time.Duration
	Owner   string
	Receipt string
	Number  string
}

// Step encodes the call.
func (v Lock) Step() codec.Step {
	return codec.Step{
		Name:   "lock",
		Weight: 4,
		Args: []string{
			v.Phase,
			v.Name,
			v.Secret,
			codec.Duration(v.TTL),
			codec.Duration(v.Wait),
			v.Owner,
			v.Receipt,
			v.Number,
		},
	}
}

// Renew holds the arguments of lua/coupon/steps/renew.lua.
type Renew struct {
	Secret string
}

// Step encodes the call.
func (v Renew) Step() codec.Step {
	return codec.Step{
		Name:   "renew",
		Urgent: true,
		Renews: true,
		Args: []string{
			v.Secret,
		},
	}
}

// Unlock holds the arguments of lua/coupon/steps/unlock.lua.
type Unlock struct {
	Secret string
}

// Step encodes the call.
func (v Unlock) Step() codec.Step {
	return codec.Step{
		Name:   "unlock",
		Urgent: true,
		Args: []string{
			v.Secret,
		},
	}
}

// SettingsArgs holds arguments that several steps have.
type SettingsArgs struct {
	DisplayName  *string
	Metadata     *string
	Paused       *bool
	Limit        *int64
	OpensAt      *time.Time
	ClosesAt     *time.Time
	ExpiresAt    *time.Time
	ValidFor     *time.Duration
	ReserveFor   *time.Duration
	CarryOver    *bool
	Public       *bool
	OwnerVisible *bool
	WaveLimit    *int64
	Waves        []string
	Daily        bool
	MaxWaves     int64
	MaxStock     int64
}

// Create holds the arguments of lua/coupon/steps/create.lua.
type Create struct {
	Name     string
	Digests  []string
	Pool     bool
	Stock    int64
	Author   string
	Settings SettingsArgs
}

// Step encodes the call.
func (v Create) Step() codec.Step {
	return codec.Step{
		Name:   "create",
		Weight: 4,
		Urgent: true,
		Args: []string{
			v.Name,
			codec.List(v.Digests),
			codec.Bool(v.Pool),
			codec.Int(v.Stock),
			v.Author,
			codec.NullableText(v.Settings.DisplayName),
			codec.NullableText(v.Settings.Metadata),
			codec.Nullable(v.Settings.Paused, codec.Bool),
			codec.Nullable(v.Settings.Limit, codec.Int),
			codec.Nullable(v.Settings.OpensAt, codec.Time),
			codec.Nullable(v.Settings.ClosesAt, codec.Time),
			codec.Nullable(v.Settings.ExpiresAt, codec.Time),
			codec.Nullable(v.Settings.ValidFor, codec.Duration),
			codec.Nullable(v.Settings.ReserveFor, codec.Duration),
			codec.Nullable(v.Settings.CarryOver, codec.Bool),
			codec.Nullable(v.Settings.Public, codec.Bool),
			codec.Nullable(v.Settings.OwnerVisible, codec.Bool),
			codec.Nullable(v.Settings.WaveLimit, codec.Int),
			codec.List(v.Settings.Waves),
			codec.Bool(v.Settings.Daily),
			codec.Int(v.Settings.MaxWaves),
			codec.Int(v.Settings.MaxStock),
		},
	}
}

// Update holds the arguments of lua/coupon/steps/update.lua.
type Update struct {
	Name          string
	Receipt       string
	SortedReceipt string
	IfVersion     string
	Author        string
	Settings      SettingsArgs
}

// Step encodes the call.
func (v Update) Step() codec.Step {
	return codec.Step{
		Name:   "update",
		Weight: 4,
		Urgent: true,
		Args: []string{
			v.Name,
			v.Receipt,
			v.SortedReceipt,
			v.IfVersion,
			v.Author,
			codec.NullableText(v.Settings.DisplayName),
			codec.NullableText(v.Settings.Metadata),
			codec.Nullable(v.Settings.Paused, codec.Bool),
			codec.Nullable(v.Settings.Limit, codec.Int),
			codec.Nullable(v.Settings.OpensAt, codec.Time),
			codec.Nullable(v.Settings.ClosesAt, codec.Time),
			codec.Nullable(v.Settings.ExpiresAt, codec.Time),
			codec.Nullable(v.Settings.ValidFor, codec.Duration),
			codec.Nullable(v.Settings.ReserveFor, codec.Duration),
			codec.Nullable(v.Settings.CarryOver, codec.Bool),
			codec.Nullable(v.Settings.Public, codec.Bool),
			codec.Nullable(v.Settings.OwnerVisible, codec.Bool),
			codec.Nullable(v.Settings.WaveLimit, codec.Int),
			codec.List(v.Settings.Waves),
			codec.Bool(v.Settings.Daily),
			codec.Int(v.Settings.MaxWaves),
			codec.Int(v.Settings.MaxStock),
		},
	}
}

// Topup holds the arguments of lua/coupon/steps/topup.lua.
type Topup struct {
	Name      string
	Add       int64
	MaxStock  int64
	Receipt   string
	IfVersion string
	Author    string
}

// Step encodes the call.
func (v Topup) Step() codec.Step {
	return codec.Step{
		Name:   "topup",
		Weight: 4,
		Urgent: true,
		Args: []string{
			v.Name,
			codec.Int(v.Add),
			codec.Int(v.MaxStock),
			v.Receipt,
			v.IfVersion,
			v.Author,
		},
	}
}

// Delete holds the arguments of lua/coupon/steps/delete.lua.
type Delete struct {
	Name      string
	Receipt   string
	IfVersion string
	Author    string
}

// Step encodes the call.
func (v Delete) Step() codec.Step {
	return codec.Step{
		Name:   "delete",
		Weight: 4,
		Urgent: true,
		Args: []string{
			v.Name,
			v.Receipt,
			v.IfVersion,
			v.Author,
		},
	}
}

// Reap holds the arguments of lua/coupon/steps/reap.lua.
type Reap struct {
	Limit int64
}

// Step encodes the call.
func (v Reap) Step() codec.Step {
	return codec.Step{
		Name:   "reap",
		Weight: codec.BatchWeight,
		Args: []string{
			codec.Int(v.Limit),
		},
	}
}

// Supply holds the arguments of lua/coupon/steps/supply.lua.
type Supply struct {
	Name    string
	Gen     string
	Entries []string
	DryRun  bool
	Author  string
	Job     string
}

// Step encodes the call.
func (v Supply) Step() codec.Step {
	return codec.Step{
		Name:   "supply",
		Weight: codec.BatchWeight,
		Args: []string{
			v.Name,
			v.Gen,
			codec.List(v.Entries),
			codec.Bool(v.DryRun),
			v.Author,
			v.Job,
		},
	}
}

// Withdraw holds the arguments of lua/coupon/steps/withdraw.lua.
type Withdraw struct {
	Name    string
	Gen     string
	Limit   int64
	Author  string
	Job     string
	Receipt string
}

// Step encodes the call.
func (v Withdraw) Step() codec.Step {
	return codec.Step{
		Name:   "withdraw",
		Weight: codec.BatchWeight,
		Args: []string{
			v.Name,
			v.Gen,
			codec.Int(v.Limit),
			v.Author,
			v.Job,
			v.Receipt,
		},
	}
}

// Remove holds the arguments of lua/coupon/steps/remove.lua.
type Remove struct {
	Name    string
	Keys    []string
	Receipt string
	Author  string
}

// Step encodes the call.
func (v Remove) Step() codec.Step {
	return codec.Step{
		Name:   "remove",
		Weight: 4,
		Urgent: true,
		Args: []string{
			v.Name,
			codec.List(v.Keys),
			v.Receipt,
			v.Author,
		},
	}
}

// Trim holds the arguments of lua/coupon/steps/trim.lua.
type Trim struct {
	Through int64
	Limit   int64
}

// Step encodes the call.
func (v Trim) Step() codec.Step {
	return codec.Step{
		Name:   "trim",
		Weight: codec.BatchWeight,
		Args: []string{
			codec.Int(v.Through),
			codec.Int(v.Limit),
		},
	}
}

// Reserve holds the arguments of lua/coupon/steps/reserve.lua.
type Reserve struct {
	Phase      string
	Names      []string
	Wait       time.Duration
	PublicOnly bool
	User       string
	Receipt    string
	ID         string
	TTL        time.Duration
	Waitlist   bool
}

// Step encodes the call.
func (v Reserve) Step() codec.Step {
	return codec.Step{
		Name: "reserve",
		Args: []string{
			v.Phase,
			codec.List(v.Names),
			codec.Duration(v.Wait),
			codec.Bool(v.PublicOnly),
			v.User,
			v.Receipt,
			v.ID,
			codec.Duration(v.TTL),
			codec.Bool(v.Waitlist),
		},
	}
}

// Confirm holds the arguments of lua/coupon/steps/confirm.lua.
type Confirm struct {
	Phase string
	ID    string
	Wait  time.Duration
	Codes string
}

// Step encodes the call.
func (v Confirm) Step() codec.Step {
	return codec.Step{
		Name:   "confirm",
		Urgent: true,
		Args: []string{
			v.Phase,
			v.ID,
			codec.Duration(v.Wait),
			v.Codes,
		},
	}
}

// Extend holds the arguments of lua/coupon/steps/extend.lua.
type Extend struct {
	ID  string
	TTL time.Duration
}

// Step encodes the call.
func (v Extend) Step() codec.Step {
	return codec.Step{
		Name:   "extend",
		Weight: 2,
		Urgent: true,
		Args: []string{
			v.ID,
			codec.Duration(v.TTL),
		},
	}
}

// Release holds the arguments of lua/coupon/steps/release.lua.
type Release struct {
	ID      string
	Shopper string
	Author  string
}

// Step encodes the call.
func (v Release) Step() codec.Step {
	return codec.Step{
		Name:   "release",
		Weight: 2,
		Urgent: true,
		Args: []string{
			v.ID,
			v.Shopper,
			v.Author,
		},
	}
}

// Settle holds the arguments of lua/coupon/steps/settle.lua.
type Settle struct {
	Name string
}

// Step encodes the call.
func (v Settle) Step() codec.Step {
	return codec.Step{
		Name: "settle",
		Args: []string{
			v.Name,
		},
	}
}

// Campaign holds the arguments of lua/coupon/reads/campaign.lua.
type Campaign struct {
	Name      string
	WithWaves bool
}

// Step encodes the call.
func (v Campaign) Step() codec.Step {
	return codec.Step{
		Name: "campaign",
		Args: []string{
			v.Name,
			codec.Bool(v.WithWaves),
		},
	}
}

// Campaigns holds the arguments of lua/coupon/reads/campaigns.lua.
type Campaigns struct {
	After      string
	Limit      int64
	PublicOnly bool
}

// Step encodes the call.
func (v Campaigns) Step() codec.Step {
	return codec.Step{
		Name: "campaigns",
		Args: []string{
			v.After,
			codec.Int(v.Limit),
			codec.Bool(v.PublicOnly),
		},
	}
}

// Coupon holds the arguments of lua/coupon/reads/coupon.lua.
type Coupon struct {
	Keys []string
}

// Step encodes the call.
func (v Coupon) Step() codec.Step {
	return codec.Step{
		Name: "coupon",
		Args: []string{
			codec.List(v.Keys),
		},
	}
}

// Events holds the arguments of lua/coupon/reads/events.lua.
type Events struct {
	After   *int64
	Limit   int64
	Overlap bool
}

// Step encodes the call.
func (v Events) Step() codec.Step {
	return codec.Step{
		Name: "events",
		Args: []string{
			codec.Nullable(v.After, codec.Int),
			codec.Int(v.Limit),
			codec.Bool(v.Overlap),
		},
	}
}

// Examine holds the arguments of lua/coupon/reads/examine.lua.
type Examine struct {
	Name  string
	Gen   string
	After int64
	Limit int64
}

// Step encodes the call.
func (v Examine) Step() codec.Step {
	return codec.Step{
		Name: "examine",
		Args: []string{
			v.Name,
			v.Gen,
			codec.Int(v.After),
			codec.Int(v.Limit),
		},
	}
}

// History holds the arguments of lua/coupon/reads/history.lua.
type History struct {
	Name   string
	Before *int64
	Limit  int64
}

// Step encodes the call.
func (v History) Step() codec.Step {
	return codec.Step{
		Name: "history",
		Args: []string{
			v.Name,
			codec.Nullable(v.Before, codec.Int),
			codec.Int(v.Limit),
		},
	}
}

// Owned holds the arguments of lua/coupon/reads/owned.lua.
type Owned struct {
	User       string
	Gen        string
	Rank       int64
	Limit      int64
	PublicOnly bool
}

// Step encodes the call.
func (v Owned) Step() codec.Step {
	return codec.Step{
		Name: "owned",
		Args: []string{
			v.User,
			v.Gen,
			codec.Int(v.Rank),
			codec.Int(v.Limit),
			codec.Bool(v.PublicOnly),
		},
	}
}

// Position holds the arguments of lua/coupon/reads/position.lua.
type Position struct {
	Receipt    string
	PublicOnly bool
}

// Step encodes the call.
func (v Position) Step() codec.Step {
	return codec.Step{
		Name: "position",
		Args: []string{
			v.Receipt,
			codec.Bool(v.PublicOnly),
		},
	}
}

// Ranked holds the arguments of lua/coupon/reads/ranked.lua.
type Ranked struct {
	Name        string
	Gen         string
	After       int64
	Limit       int64
	PendingOnly bool
}

// Step encodes the call.
func (v Ranked) Step() codec.Step {
	return codec.Step{
		Name: "ranked",
		Args: []string{
			v.Name,
			v.Gen,
			codec.Int(v.After),
			codec.Int(v.Limit),
			codec.Bool(v.PendingOnly),
		},
	}
}

// Unissued holds the arguments of lua/coupon/reads/unissued.lua.
type Unissued struct {
	Name  string
	Gen   string
	After int64
	Limit int64
}

// Step encodes the call.
func (v Unissued) Step() codec.Step {
	return codec.Step{
		Name: "unissued",
		Args: []string{
			v.Name,
			v.Gen,
			codec.Int(v.After),
			codec.Int(v.Limit),
		},
	}
}

// Reservation holds the arguments of lua/coupon/reads/reservation.lua.
type Reservation struct {
	ID      string
	Shopper string
}

// Step encodes the call.
func (v Reservation) Step() codec.Step {
	return codec.Step{
		Name: "reservation",
		Args: []string{
			v.ID,
			v.Shopper,
		},
	}
}

// ReservedBy holds the arguments of lua/coupon/reads/reservedBy.lua.
type ReservedBy struct {
	User       string
	After      string
	Limit      int64
	PublicOnly bool
}

// Step encodes the call.
func (v ReservedBy) Step() codec.Step {
	return codec.Step{
		Name: "reservedBy",
		Args: []string{
			v.User,
			v.After,
			codec.Int(v.Limit),
			codec.Bool(v.PublicOnly),
		},
	}
}

// ReservedOf holds the arguments of lua/coupon/reads/reservedOf.lua.
type ReservedOf struct {
	Name    string
	Gen     string
	Section string
	After   string
	Limit   int64
	Inspect bool
}

// Step encodes the call.
func (v ReservedOf) Step() codec.Step {
	return codec.Step{
		Name: "reservedOf",
		Args: []string{
			v.Name,
			v.Gen,
			v.Section,
			v.After,
			codec.Int(v.Limit),
			codec.Bool(v.Inspect),
		},
	}
}

// Changes holds the arguments of lua/coupon/reads/changes.lua.
type Changes struct {
	After int64
}

// Step encodes the call.
func (v Changes) Step() codec.Step {
	return codec.Step{
		Name: "changes",
		Args: []string{
			codec.Int(v.After),
		},
	}
}

// CampaignView is a campaign at one moment.
type CampaignView struct {
	Name                string
	AsOf                time.Time
	Waiting             int64
	Gen                 string
	Spec                string
	Token               string
	Owner               string
	Pool                bool
	Public              bool
	Paused              bool
	Limit               int64
	WidestLimit         int64
	OpensAt             time.Time
	ClosesAt            time.Time
	ExpiresAt           time.Time
	CreatedAt           time.Time
	FirstEvent          int64
	Stock               int64
	Issued              int64
	Restocked           int64
	Redeemed            int64
	Revoked             int64
	Pending             int64
	HeldUntil           time.Time
	RefusedSoldOut      int64
	RefusedLimitReached int64
	RefusedNotOpen      int64
	RefusedPaused       int64
	RefusedClosed       int64
	RefusedBusy         int64
	HasDetails          bool
	OwnerVisible        bool
	ValidFor            time.Duration
	WaveCount           int64
	CarryOver           bool
	WaveLimit           int64
	WidestWaveLimit     int64
	ReserveFor          time.Duration
	Reserved            int64
	Waitlisted          int64
	DisplayName         string
	Metadata            string
	NextOpensAt         time.Time
	IsDue               bool
	WaveNumber          int64
	WaveOpensAt         time.Time
	WaveClosesAt        time.Time
	WaveStock           int64
	WaveTaken           int64
	WaveRemaining       int64
}

// ReadCampaignView reads a CampaignView.
func ReadCampaignView(f codec.Fields) (v CampaignView) {
	v.Name = f.Text()
	v.AsOf = f.Time()
	v.Waiting = f.Int()
	v.Gen = f.Text()
	v.Spec = f.Text()
	v.Token = f.Text()
	v.Owner = f.Text()
	v.Pool = f.Bool()
	v.Public = f.Bool()
	v.Paused = f.Bool()
	v.Limit = f.Int()
	v.WidestLimit = f.Int()
	v.OpensAt = f.Time()
	v.ClosesAt = f.Time()
	v.ExpiresAt = f.Time()
	v.CreatedAt = f.Time()
	v.FirstEvent = f.Int()
	v.Stock = f.Int()
	v.Issued = f.Int()
	v.Restocked = f.Int()
	v.Redeemed = f.Int()
	v.Revoked = f.Int()
	v.Pending = f.Int()
	v.HeldUntil = f.Time()
	v.RefusedSoldOut = f.Int()
	v.RefusedLimitReached = f.Int()
	v.RefusedNotOpen = f.Int()
	v.RefusedPaused = f.Int()
	v.RefusedClosed = f.Int()
	v.RefusedBusy = f.Int()
	v.HasDetails = f.Bool()
	v.OwnerVisible = f.Bool()
	v.ValidFor = f.Duration()
	v.WaveCount = f.Int()
	v.CarryOver = f.Bool()
	v.WaveLimit = f.Int()
	v.WidestWaveLimit = f.Int()
	v.ReserveFor = f.Duration()
	v.Reserved = f.Int()
	v.Waitlisted = f.Int()
	v.DisplayName = f.Text()
	v.Metadata = f.Text()
	v.NextOpensAt = f.Time()
	v.IsDue = f.Bool()
	v.WaveNumber = f.Int()
	v.WaveOpensAt = f.Time()
	v.WaveClosesAt = f.Time()
	v.WaveStock = f.Int()
	v.WaveTaken = f.Int()
	v.WaveRemaining = f.Int()
	return v
}

// WaveRecord is a stretch of time with a stock of its own.
type WaveRecord struct {
	OpensAt  time.Time
	ClosesAt time.Time
	Stock    int64
	Taken    int64
	Through  int64
}

// ReadWaveRecord reads a WaveRecord.
func ReadWaveRecord(f codec.Fields) (v WaveRecord) {
	v.OpensAt = f.Time()
	v.ClosesAt = f.Time()
	v.Stock = f.Int()
	v.Taken = f.Int()
	v.Through = f.Int()
	return v
}

// WaveInput is a wave as an operator gives it.
type WaveInput struct {
	OpensAt  time.Time
	ClosesAt time.Time
	Stock    int64
}

// Fields returns the text of each field.
func (v WaveInput) Fields() []string {
	return []string{
		codec.Time(v.OpensAt),
		codec.Time(v.ClosesAt),
		codec.Int(v.Stock),
	}
}

// CouponView is a coupon.
type CouponView struct {
	Campaign    string
	Code        string
	State       string
	Rank        int64
	IssuedAt    time.Time
	User        string
	Order       string
	ChangedAt   time.Time
	Returned    string
	ExpiresAt   time.Time
	Wave        int64
	Expired     bool
	Undone      string
	DisplayName string
	Metadata    string
}

// ReadCouponView reads a CouponView.
func ReadCouponView(f codec.Fields) (v CouponView) {
	v.Campaign = f.Text()
	v.Code = f.Text()
	v.State = f.Text()
	v.Rank = f.Int()
	v.IssuedAt = f.Time()
	v.User = f.Text()
	v.Order = f.Text()
	v.ChangedAt = f.Time()
	v.Returned = f.Text()
	v.ExpiresAt = f.Time()
	v.Wave = f.Int()
	v.Expired = f.Bool()
	v.Undone = f.Text()
	v.DisplayName = f.Text()
	v.Metadata = f.Text()
	return v
}

// EventView is an event, whose subject is a coupon view or a campaign view.
type EventView struct {
	Kind    string
	Subject codec.Fields
}

// ReadEventView reads a EventView.
func ReadEventView(f codec.Fields) (v EventView) {
	v.Kind = f.Text()
	v.Subject = f
	return v
}

// IssuedView is the event of a new coupon, made in one piece.
type IssuedView struct {
	Campaign string
	Code     string
	State    string
	Rank     int64
	IssuedAt time.Time
	User     string
}

// ReadIssuedView reads a IssuedView.
func ReadIssuedView(f codec.Fields) (v IssuedView) {
	v.Campaign = f.Text()
	v.Code = f.Text()
	v.State = f.Text()
	v.Rank = f.Int()
	v.IssuedAt = f.Time()
	v.User = f.Text()
	return v
}

// BriefView is a new coupon, less what its request says.
type BriefView struct {
	Rank      int64
	IssuedAt  time.Time
	Code      string
	ExpiresAt time.Time
	Wave      int64
}

// ReadBriefView reads a BriefView.
func ReadBriefView(f codec.Fields) (v BriefView) {
	v.Rank = f.Int()
	v.IssuedAt = f.Time()
	v.Code = f.Text()
	v.ExpiresAt = f.Time()
	v.Wave = f.Int()
	return v
}

// HoldView is a hold on campaign locks.
type HoldView struct {
	Secret string
	Token  int64
	Left   time.Duration
}

// ReadHoldView reads a HoldView.
func ReadHoldView(f codec.Fields) (v HoldView) {
	v.Secret = f.Text()
	v.Token = f.Int()
	v.Left = f.Duration()
	return v
}

// FeedView is a stretch of the feed: the events after one number, up to another.
type FeedView struct {
	After int64
	Last  int64
}

// ReadFeedView reads a FeedView.
func ReadFeedView(f codec.Fields) (v FeedView) {
	v.After = f.Int()
	v.Last = f.Int()
	return v
}

// TimedView is an event, its time and its author.
type TimedView struct {
	At        time.Time
	Actor     string
	Reason    string
	ExpiresAt time.Time
	Wave      int64
	Event     EventView
}

// ReadTimedView reads a TimedView.
func ReadTimedView(f codec.Fields) (v TimedView) {
	v.At = f.Time()
	v.Actor = f.Text()
	v.Reason = f.Text()
	v.ExpiresAt = f.Time()
	v.Wave = f.Int()
	v.Event = ReadEventView(f)
	return v
}

// NumberedView is a timed event and its number in the feed.
type NumberedView struct {
	Number int64
	Timed  TimedView
}

// ReadNumberedView reads a NumberedView.
func ReadNumberedView(f codec.Fields) (v NumberedView) {
	v.Number = f.Int()
	v.Timed = ReadTimedView(f)
	return v
}

// ExaminedView is a coupon, what is wrong with it, and the allowance its user has used.
type ExaminedView struct {
	Flaw       string
	Used       int64
	LatestWave int64
	UsedInWave int64
	Coupon     CouponView
}

// ReadExaminedView reads a ExaminedView.
func ReadExaminedView(f codec.Fields) (v ExaminedView) {
	v.Flaw = f.Text()
	v.Used = f.Int()
	v.LatestWave = f.Int()
	v.UsedInWave = f.Int()
	v.Coupon = ReadCouponView(f)
	return v
}

// ReservationView is a reservation.
type ReservationView struct {
	ID        string
	State     string
	User      string
	Names     []string
	CreatedAt time.Time
	Deadline  time.Time
	Position  int64
	Cause     string
	Waves     []string
}

// ReadReservationView reads a ReservationView.
func ReadReservationView(f codec.Fields) (v ReservationView) {
	v.ID = f.Text()
	v.State = f.Text()
	v.User = f.Text()
	v.Names = f.List()
	v.CreatedAt = f.Time()
	v.Deadline = f.Time()
	v.Position = f.Int()
	v.Cause = f.Text()
	v.Waves = f.List()
	return v
}

// InspectedView is a live reservation, what is wrong with it, and its user's allowance used.
type InspectedView struct {
	Flaw        string
	Used        int64
	Reservation ReservationView
}

// ReadInspectedView reads a InspectedView.
func ReadInspectedView(f codec.Fields) (v InspectedView) {
	v.Flaw = f.Text()
	v.Used = f.Int()
	v.Reservation = ReadReservationView(f)
	return v
}
