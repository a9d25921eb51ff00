package schema

import "slices"

var coupon = Program{
	Kind:    "coupon",
	Keys:    []string{"coupons", "users", "receipts", "ranks", "index", "events", "details", "reservations"},
	Layouts: slices.Concat(campaignLayouts(), couponRecords, couponViews, reservationLayouts),
	Writes:  slices.Concat(couponWrites, reservationWrites),
	Reads:   slices.Concat(couponReads, reservationReads),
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
			{"withTerms", []string{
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

// Events and uncollected outcomes store the first three of these, so those too only gain fields at the end.
var couponViews = []Layout{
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

// settings are the arguments that making and changing a campaign share.
var settings = settingsArgs()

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
	{Name: "renew", Urgent: true, Renews: true, Args: []Field{text("secret")}},
	{Name: "unlock", Urgent: true, Args: []Field{text("secret")}},
	{Name: "create", Weight: 4, Urgent: true, Group: settings, Args: []Field{
		text("name"), list("digests"), flag("pool"), integer("stock"), author,
	}},
	{Name: "update", Weight: 4, Urgent: true, Group: settings, Args: []Field{
		text("name"), text("receipt"), text("sortedReceipt"), text("ifVersion"), author,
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
	{Name: "campaigns", Args: []Field{text("after"), integer("limit"), flag("publicOnly")}},
	{Name: "coupon", Args: []Field{list("keys")}},
	{Name: "events", Args: []Field{integer("after").nullable(), integer("limit"), flag("overlap")}},
	{Name: "examine", Args: []Field{text("name"), text("gen"), integer("after"), integer("limit")}},
	{Name: "history", Args: []Field{text("name"), integer("before").nullable(), integer("limit")}},
	{Name: "owned", Args: []Field{text("user"), text("gen"), integer("rank"), integer("limit"), flag("publicOnly")}},
	{Name: "position", Args: []Field{text("receipt"), flag("publicOnly")}},
	{Name: "ranked", Args: []Field{text("name"), text("gen"), integer("after"), integer("limit"), flag("pendingOnly")}},
	{Name: "unissued", Args: []Field{text("name"), text("gen"), integer("after"), integer("limit")}},
}
