package schema

import "slices"

var coupon = Program{
	Kind:    "coupon",
	Keys:    []string{"coupons", "users", "receipts", "ranks", "index", "events", "details", "reservations"},
	Layouts: slices.Concat(couponRecords, couponViews, reservationLayouts),
	Writes:  slices.Concat(couponWrites, reservationWrites),
	Reads:   slices.Concat(couponReads, reservationReads),
}

// campaignFields are those that a campaign's record and its view both have in format 1.
// A new field goes after them, in whichever of the two needs it.
var campaignFields = []Field{
	text("gen"),   // a number that no other campaign of the namespace ever has
	text("spec"),  // the digest of the settings that it was created with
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
}

// promotionFields are the fields of format 2 that a campaign's record and its view both have.
var promotionFields = []Field{
	flag("extended"), // it has, or has had, any setting of format 2
	flag("ownerVisible"),
	duration("validFor"),
	integer("waveCount"),
	flag("carryOver"),
	integer("waveLimit"), // for each user; 0 is none
	integer("widestWaveLimit"),
	duration("reserveFor"),
	integer("reserved"),
	integer("waitlisted"),
}

var couponRecords = []Layout{
	{
		Name: "meta", Role: Record, Doc: "the namespace's format and counters",
		Fields: []Field{
			text("format"),
			text("token"), // the last one given to a hold
			text("trash"), // the deleted campaigns that still have records: see lua/coupon/reaper.lua
			integer("gens"),
			integer("events"),
			integer("trimmed"),
		},
		Later: []Field{
			instant("freesAt"), // as for a campaign, for the reservations whose campaigns have all been deleted
		},
	},
	{
		Name: "campaign", Role: Record, Doc: "a campaign's settings and counts", Fields: campaignFields,
		Later: slices.Concat(promotionFields, []Field{
			integer("waveCursor"), // the number of the first wave that had not closed when it was last looked at
			integer("slots"),      // that its waiting list has ever given
			instant("lapsesAt"),   // no held reservation lapses before this; 0 if none is held
			instant("freesAt"),    // likewise for the freeing of finished ones
			instant("timerAt"),    // that its timer is set for
			instant("lapsesBy"),   // no held reservation lapses after this; 0 if that is not known
		}),
	},
	{
		Name: "details", Role: Record, Doc: "what describes a campaign, and issuing never reads",
		Fields: []Field{text("displayName"), text("metadata").large()},
	},
	{
		Name: "history", Role: Record, Doc: "the numbers of a campaign's latest administrative events, oldest first",
		Fields: []Field{
			list("changes"),
			list("reversals"), // revocations, and redemptions that were undone
			text("job"),       // of the latest change: see lua/coupon/feed/history.lua
		},
	},
	{
		Name: "wave", Role: Record, PassedOn: true, Doc: "a stretch of time with a stock of its own",
		Fields: []Field{
			instant("opensAt"),
			instant("closesAt"),
			integer("stock"),
			integer("taken"),   // less what was given back
			integer("through"), // the stock of this wave and of all those before it
		},
	},
	{
		Name: "wave", Role: Input, Doc: "a wave as an operator gives it",
		Fields: []Field{instant("opensAt"), instant("closesAt"), integer("stock")},
	},
	{
		Name: "coupon", Role: Record, Doc: "a coupon, or an unissued code of a pool",
		Fields: []Field{
			text("gen"),
			text("spelling"), // of its code, if that differs from the key
			text("previous"), // the rank of its user's previous coupon in the campaign
			text("receipt"),
			text("state"), // u(nissued), p(ending), i(ssued), r(edeemed) or v (revoked)
			integer("rank").verbatim(),
			instant("issuedAt").verbatim(),
			text("user"),
			text("order"),
			instant("changedAt").verbatim(),
			text("returned"), // has s once its stock is given back, and l once its user's allowance is
			text("undone"),   // the last order whose redemption was taken back
		},
		Later: []Field{integer("wave").verbatim(), text("validSeconds")}, // see lua/coupon/campaign/stock.lua
		// This lets the audit say what is wrong with a damaged one.
		Optional: 11,
		Forms: []Form{
			{"unissued", []string{"gen", "spelling", "state", "rank"}},
			{"granted", []string{"gen", "spelling", "previous", "receipt", "state", "rank", "issuedAt", "user"}},
			{"extended", []string{
				"gen", "spelling", "previous", "receipt", "state", "rank", "issuedAt", "user", "wave", "validSeconds",
			}},
		},
	},
	{
		Name: "hold", Role: Record, Doc: "a hold on the locks of some campaigns",
		Fields: []Field{
			list("gens"),
			text("token"),
			list("keys"),  // of the pending coupons under it
			flag("fresh"), // it granted those coupons itself, and so may take them back
			duration("ttl"),
			instant("deadline"),
		},
	},
	{
		Name: "waiter", Role: Record, Doc: "a request that waits in the lines of its campaigns",
		Fields: []Field{
			text("caller"),
			text("channel"),
			list("names").verbatim(),
			text("user"),
			text("receipt"),
			list("codes").verbatim(),
			list("gens"),
			list("positions"), // in the line of each gen
			duration("ttl"),   // of the hold that it wants; 0 if it wants coupons
			instant("deadline"),
			flag("takenOver"), // by a retry with the same idempotency key
		},
		Later: []Field{
			list("waves"),      // in which it arrived: see lua/coupon/campaign/waves.lua
			text("purpose"),    // '' for coupons or a hold; 'reserve' or 'confirm'
			text("subject"),    // the id of that reservation
			text("reserveFor"), // these two are the reserve step's ttl and waitlist
			flag("waitlist"),
			flag("byShopper"),
		},
	},
}

// grantedFields are all that there is to show of a coupon that has just been granted.
var grantedFields = []Field{
	text("campaign").given(),
	text("code").given(),
	text("state"),
	integer("rank").verbatim(),
	instant("issuedAt").verbatim(),
	text("user"),
}

// Events and uncollected outcomes store the first four of these, so those too only gain fields at the end.
var couponViews = []Layout{
	{
		Name: "campaign", Role: View, From: "campaign", Doc: "a campaign at one moment",
		Fields: slices.Concat(
			[]Field{text("name"), instant("asOf").verbatim().given(), integer("waiting").given()},
			campaignFields,
			[]Field{nested("promotion", "promotion").given()}, // empty unless it is extended
		),
	},
	{
		Name: "coupon", Role: View, From: "coupon", Doc: "a coupon",
		Fields: slices.Concat(grantedFields, []Field{
			text("order"),
			instant("changedAt").verbatim(),
			text("returned"),
			instant("expiresAt").verbatim().given(),
			integer("wave").verbatim(),
			flag("expired").given(),
			text("undone"),
			text("displayName").given(), // these two only where lua/coupon/issuing/coupons.lua says
			text("metadata").given(),
		}),
		Forms: []Form{
			{"granted", []string{"campaign", "code", "state", "rank", "issuedAt", "user", "expiresAt", "wave"}},
		},
	},
	{
		Name: "event", Role: View, Doc: "an event, whose subject is a coupon view or a campaign view",
		Fields: []Field{text("kind"), nested("subject", "")},
	},
	{
		Name: "issued", Role: View, Prefix: "i\x1f", Doc: "the event of a new coupon, made in one piece",
		Fields: grantedFields,
	},
	{
		Name: "brief", Role: View, Prefix: "brief\x1d", Doc: "a new coupon, less what its request says",
		Fields: []Field{
			integer("rank").verbatim(),
			instant("issuedAt").verbatim(),
			text("code"),
			instant("expiresAt").verbatim(),
			integer("wave").verbatim(),
		},
	},
	{
		Name: "promotion", Role: View, From: "campaign", Doc: "what format 2 adds to a campaign",
		Fields: slices.Concat(promotionFields, []Field{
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
		}),
	},
	{
		Name: "hold", Role: View, Doc: "a hold on campaign locks",
		Fields: []Field{text("secret"), integer("token").verbatim(), duration("left")},
	},
	{
		Name: "feed", Role: View, Doc: "a stretch of the feed: the events after one number, up to another",
		Fields: []Field{integer("after"), integer("last")},
	},
	{
		Name: "timed", Role: View, Doc: "an event, its time and its author",
		Fields: []Field{
			instant("at").verbatim(),
			text("actor"),
			text("reason"),
			instant("expiresAt").verbatim(), // of its coupon
			integer("wave").verbatim(),      // likewise
			nested("event", "event"),
		},
	},
	{
		Name: "numbered", Role: View, Doc: "a timed event and its number in the feed",
		Fields: []Field{integer("number").verbatim(), nested("timed", "timed")},
	},
	{
		Name: "examined", Role: View, Doc: "a coupon, what is wrong with it, and the allowance its user has used",
		Fields: []Field{
			text("flaw"),
			integer("used"),
			integer("latestWave"), // in which the user has used any, or 0
			integer("usedInWave"),
			nested("coupon", "coupon"),
		},
	},
}

// issueArgs start with the phase, which a run of requests shares.
var issueArgs = []Field{
	text("phase"),
	list("names").verbatim(),
	duration("wait"),
	flag("publicOnly"),
	text("user"),
	text("receipt"),
	text("codes"),
}

// author is that of the events which a step writes: see lua/coupon/feed/events.lua.
var author = text("author")

// promotionArgs are the settings of format 2, for making or changing a campaign: see lua/coupon/campaign/settings.lua.
var promotionArgs = &Group{"promotion", []Field{
	flag("ownerVisible").nullable(),
	duration("validFor").nullable(),
	flag("carryOver").nullable(),
	integer("waveLimit").nullable(),
	duration("reserveFor").nullable(),
	flag("setsName"),
	text("displayName"),
	flag("setsMetadata"),
	text("metadata"),
	list("waves"),
	flag("daily"),
	integer("maxWaves"),
	integer("maxStock"),
}}

var couponWrites = []Step{
	{Name: "issue", Shared: 1, Args: issueArgs},
	{Name: "prepare", Args: slices.Concat(issueArgs, []Field{text("secret"), duration("ttl"), text("number")})},
	{Name: "conclude", Urgent: true, Args: []Field{text("secret"), text("verdict")}},
	{Name: "redeem", Weight: 2, Args: []Field{
		flag("undo"), list("keys"), text("order"), text("user"), text("receipt"), author,
	}},
	{Name: "revoke", Weight: 2, Args: []Field{list("keys"), flag("restock"), flag("restoreLimit"), text("receipt"),
		author}},
	{Name: "lock", Weight: 4, Args: []Field{
		text("phase"), text("name"), text("secret"), duration("ttl"), duration("wait"), text("owner"), text("receipt"),
		text("number"),
	}},
	{Name: "renew", Urgent: true, Args: []Field{text("secret")}},
	{Name: "unlock", Urgent: true, Args: []Field{text("secret")}},
	{Name: "create", Weight: 4, Urgent: true, Group: promotionArgs, Args: []Field{
		text("name"), text("spec"), flag("pool"), flag("public"), integer("limit"),
		instant("opensAt"), instant("closesAt"), instant("expiresAt"), integer("stock"), author,
	}},
	{Name: "update", Weight: 4, Urgent: true, Group: promotionArgs, Args: []Field{
		text("name"), flag("paused").nullable(), flag("public").nullable(), integer("limit").nullable(),
		instant("opensAt").nullable(), instant("closesAt").nullable(), instant("expiresAt").nullable(),
		text("receipt"), text("ifVersion"), author,
	}},
	{Name: "topup", Weight: 4, Urgent: true, Args: []Field{
		text("name"), integer("add"), integer("maxStock"), text("receipt"), text("ifVersion"), author,
	}},
	{Name: "delete", Weight: 4, Urgent: true, Args: []Field{text("name"), text("receipt"), text("ifVersion"), author}},
	{Name: "reap", Weight: wholeBatch, Args: []Field{integer("limit")}},
	{Name: "supply", Weight: wholeBatch, Args: []Field{
		text("name"), text("gen"), list("entries"), flag("dryRun"), author, text("job"),
	}},
	{Name: "withdraw", Weight: wholeBatch, Args: []Field{
		text("name"), text("gen"), integer("limit"), author, text("job"), text("receipt"),
	}},
	{Name: "remove", Weight: 4, Urgent: true, Args: []Field{text("name"), list("keys"), text("receipt"), author}},
	{Name: "trim", Weight: wholeBatch, Args: []Field{integer("through"), integer("limit")}},
}

var couponReads = []Step{
	{Name: "campaign", Args: []Field{text("name"), flag("withWaves")}},
	{Name: "campaigns", Args: []Field{text("after"), integer("limit")}},
	{Name: "coupon", Args: []Field{list("keys")}},
	{Name: "events", Args: []Field{integer("after").nullable(), integer("limit"), flag("overlap")}},
	{Name: "examine", Args: []Field{text("name"), text("gen"), integer("after"), integer("limit")}},
	{Name: "history", Args: []Field{text("name"), integer("before").nullable(), integer("limit")}},
	{Name: "offered", Args: []Field{text("after"), text("passed"), integer("limit")}},
	{Name: "owned", Args: []Field{text("user"), text("gen"), integer("rank"), integer("limit"), flag("publicOnly")}},
	{Name: "position", Args: []Field{text("receipt"), flag("publicOnly")}},
	{Name: "ranked", Args: []Field{text("name"), text("gen"), integer("after"), integer("limit"), flag("pendingOnly")}},
	{Name: "unissued", Args: []Field{text("name"), text("gen"), integer("after"), integer("limit")}},
}
