package schema

import "slices"

// SettingKind says what a setting holds. That gives it its type in Go, in HTTP and on the command line.
type SettingKind int

// The kinds of setting. The zero value of each means that it is not set.
const (
	FlagSetting SettingKind = iota
	LimitSetting
	TimeSetting
	DurationSetting
	// A text, and a JSON object, are stored in the campaign's details. The others are in its record.
	TextSetting
	ObjectSetting
)

// Setting is something that an operator sets on a campaign, when making it or later.
type Setting struct {
	// Name is the one that HTTP uses. The Go field and the command line's flag are named after it.
	Name string
	Kind SettingKind
	// Field is its name in the scripts, and in [campaignFields].
	Field string
	// Help and Placeholder describe its flag.
	Help, Placeholder string
	// Default is what a limit is unless it is given.
	Default int
	// NeedsWaves has it refused for a campaign without waves.
	NeedsWaves bool
	// UpdateOnly leaves it out of a new campaign's specification, and gives it no flag.
	UpdateOnly bool
	// Positional leaves it to coupon/digest.go to put it in a request's digest. Any other setting joins the digest
	// by its name, and only when it is given, so that adding one changes no digest.
	Positional bool
}

// Settings lists a campaign's settings. Digests are stored, and have them in this order, so a new one goes last.
var Settings = []Setting{
	{
		Name: "name", Kind: TextSetting, Field: "displayName",
		Help: "A name to show with each coupon.", Placeholder: "TEXT",
	},
	{
		Name: "metadata", Kind: ObjectSetting, Field: "metadata",
		Help: "An object shown with each coupon, like its worth.", Placeholder: "JSON",
	},
	{Name: "paused", Kind: FlagSetting, Field: "paused", Positional: true, UpdateOnly: true},
	{
		Name: "per_user_limit", Kind: LimitSetting, Field: "limit", Positional: true, Default: 1,
		Help: "How many a user may get: 1 at first, 0 for no limit.", Placeholder: "N",
	},
	{
		Name: "opens_at", Kind: TimeSetting, Field: "opensAt", Positional: true,
		Help: "When issuing starts, as in 2030-03-01T10:00+09:00.", Placeholder: "TIME",
	},
	{
		Name: "closes_at", Kind: TimeSetting, Field: "closesAt", Positional: true,
		Help: "When issuing ends.", Placeholder: "TIME",
	},
	{
		Name: "expires_at", Kind: TimeSetting, Field: "expiresAt", Positional: true,
		Help: "When redeeming ends, and issuing too.", Placeholder: "TIME",
	},
	{
		Name: "valid_for", Kind: DurationSetting, Field: "validFor",
		Help: "How long a coupon lasts from its issue.", Placeholder: "7d",
	},
	{
		Name: "reservation_ttl", Kind: DurationSetting, Field: "reserveFor",
		Help: "Shoppers can only reserve, for this long.", Placeholder: "10m",
	},
	{
		Name: "carry_over", Kind: FlagSetting, Field: "carryOver", NeedsWaves: true,
		Help: "Give what a wave leaves to the next.",
	},
	{
		Name: "public", Kind: FlagSetting, Field: "public", Positional: true,
		Help: "Let shoppers ask with their own tokens.",
	},
	{
		Name: "owner_visible", Kind: FlagSetting, Field: "ownerVisible",
		Help: "Let shoppers see their own coupons, though not public.",
	},
	{
		Name: "per_user_wave_limit", Kind: LimitSetting, Field: "waveLimit", NeedsWaves: true,
		Help: "How many one user may get in each wave; 0 means no limit.", Placeholder: "N",
	},
}

// InDetails reports whether a setting is stored in the details record, which issuing never reads.
func (s Setting) InDetails() bool { return s.Kind == TextSetting || s.Kind == ObjectSetting }

// Argument returns the argument of the steps create and update that carries a setting. It is nil to keep it.
func (s Setting) Argument() Field {
	at := slices.IndexFunc(campaignFields, func(f campaignField) bool { return f.Name == s.Field })
	if at < 0 {
		panic("schema: a campaign has no field " + s.Field)
	}
	return Field{Name: s.Field, Type: campaignFields[at].Type}.nullable()
}

// settingsArgs are the arguments of lua/coupon/campaign/settings.lua.
func settingsArgs() *Group {
	group := &Group{Name: "settings"}
	for _, setting := range Settings {
		group.Args = append(group.Args, setting.Argument())
	}
	group.Args = append(group.Args, list("waves"), flag("daily"), integer("maxWaves"), integer("maxStock"))
	return group
}

// campaignFields has the fields of a campaign's record and of its view. Events store the view, and readers keep
// digests of those, so no field ever moves, and a new one goes last.
var campaignFields = slices.Concat(
	inView(text("name"), instant("asOf").verbatim().given(), integer("waiting").given()),
	inBoth(
		text("gen"),   // a number that no other campaign of the namespace ever has
		text("spec"),  // a list, of the digests of the request that made it: see coupon/digest.go
		text("token"), // of the latest hold on its lock
		text("owner"), // of that hold
		flag("pool"),
		flag("public"),
		flag("paused"),
		integer("limit"),       // for each user; 0 is none
		integer("widestLimit"), // that it has ever had, for the audit
		instant("opensAt"),
		instant("closesAt"),
		instant("expiresAt"),
		instant("createdAt").verbatim(),
		integer("firstEvent").verbatim(),
		integer("stock"),
		integer("issued"),
		integer("restocked"),
		integer("redeemed"),
		integer("revoked"),
		integer("pending"),
		instant("heldUntil"),
		integer("refusedSoldOut"),
		integer("refusedLimitReached"),
		integer("refusedNotOpen"),
		integer("refusedPaused"),
		integer("refusedClosed"),
		integer("refusedBusy"),
		flag("hasDetails"), // without it, there is no details record to look for
		flag("ownerVisible"),
		duration("validFor"),
		integer("waveCount"),
		flag("carryOver"),
		integer("waveLimit"), // for each user; 0 is none
		integer("widestWaveLimit"),
		duration("reserveFor"),
		integer("reserved"),
		integer("waitlisted"),
	),
	inView(
		text("displayName").given(),
		text("metadata").given(),
		instant("nextOpensAt").given(),
		flag("isDue").given(), // something is, that a read cannot settle: see lua/coupon/reservation/settlement.lua
		// The wave that is open, or else the next. Its number is 0 if there is none.
		integer("waveNumber").given(),
		instant("waveOpensAt").given(),
		instant("waveClosesAt").given(),
		integer("waveStock").given(),
		integer("waveTaken").given(),
		integer("waveRemaining").given(),
	),
	inRecord(
		integer("waveCursor"), // the number of the first wave that had not closed when it was last looked at
		integer("slots"),      // that its waiting list has ever given
		instant("lapsesAt"),   // no held reservation lapses before this; 0 if none is held
		instant("freesAt"),    // likewise for the freeing of finished ones
		instant("timerAt"),    // that its timer is set for
		instant("lapsesBy"),   // no held reservation lapses after this
	),
)

// campaignField is a field, and which of a campaign's two layouts have it.
type campaignField struct {
	Field
	isStored, isShown bool
}

func inRecord(fields ...Field) []campaignField { return placed(fields, campaignField{isStored: true}) }
func inView(fields ...Field) []campaignField   { return placed(fields, campaignField{isShown: true}) }

func inBoth(fields ...Field) []campaignField {
	return placed(fields, campaignField{isStored: true, isShown: true})
}

func placed(fields []Field, place campaignField) (all []campaignField) {
	for _, field := range fields {
		place.Field = field
		all = append(all, place)
	}
	return all
}

func campaignLayouts() []Layout {
	var stored, shown []Field
	for _, field := range campaignFields {
		if field.isStored {
			stored = append(stored, field.Field)
		}
		if field.isShown {
			shown = append(shown, field.Field)
		}
	}
	// From here on every field of a plain campaign is zero, and issuing need not decode or encode them.
	rare := slices.IndexFunc(stored, func(f Field) bool { return f.Name == "hasDetails" })
	return []Layout{
		{
			Name: "campaign", Role: Record, Doc: "a campaign's settings and counts",
			Fields: stored[:rare:rare], Later: stored[rare:],
		},
		{Name: "campaign", Role: View, From: "campaign", Doc: "a campaign at one moment", Fields: shown},
	}
}
