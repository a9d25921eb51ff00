package schema

import "slices"

var ticket = Program{
	Kind:    "ticket",
	Keys:    []string{"bodies", "states", "index", "deadlines", "receipts", "groups"},
	Layouts: slices.Concat(ticketRecords, ticketViews),
	Writes:  ticketWrites,
	Reads:   ticketReads,
}

// progressFields are what changes in a ticket and anyone may see.
var progressFields = []Field{
	// w(aiting), c(laimed), d(one), f(ailed) or x (cancelled); or t (delayed) or b(locked by its group),
	// which users see as waiting.
	text("state"),
	text("queue"),
	integer("attempts").verbatim(),
	text("worker"),
	instant("deadline").verbatim(),
	instant("updatedAt").verbatim(),
	text("result").large(),
}

// rareProgressFields are those that most tickets never set.
var rareProgressFields = []Field{text("group"), instant("notBefore").verbatim(), text("failure")}

// A queue's counts are named by the letters of the states. Most queues have no delayed or blocked tickets.
var (
	countFields     = []Field{integer("w"), integer("c"), integer("d"), integer("f"), integer("x")}
	rareCountFields = []Field{integer("t"), integer("b")}
)

var ticketRecords = []Layout{
	{
		Name: "meta", Role: Record, Doc: "the sequence's format, settings and counters",
		Fields: []Field{
			text("format"),
			text("spec"), // the settings that it was created with
			text("prefix"),
			integer("start").verbatim(),
			integer("maxAttempts").verbatim(), // 0 is no limit
			instant("createdAt").verbatim(),
			integer("first").verbatim(), // the lowest number given out, which an import can lower
			integer("next"),
			integer("gaps"),
			integer("purged"),
			integer("queues"),
		},
		Later: []Field{
			integer("width"),         // to which its numbers are padded, or 0
			duration("firstBackoff"), // 0 for none
			duration("maxBackoff"),
			instant("dueAt"), // no delayed ticket is due before this; 0 if there is none
		},
	},
	{
		Name: "queue", Role: Record, Doc: "how many of a queue's tickets are in each state",
		Fields: countFields, Later: rareCountFields,
	},
	{
		Name: "group", Role: Record, Doc: "a group that has unfinished tickets",
		Fields: []Field{
			text("turn"),      // the number of the one that is not blocked
			flag("overtaken"), // an import has added a lower one while that was claimed
		},
	},
	{
		Name: "revival", Role: Record, Doc: "how far the retrying of many tickets has come, for its receipt",
		Fields: []Field{instant("startedAt"), text("after"), integer("count"), flag("done")},
	},
	{
		Name: "body", Role: Record, Doc: "what never changes in a ticket",
		Fields: []Field{
			text("origin"), // the digest of the row that it was imported from
			text("key"),    // the digest of its idempotency key
			text("fingerprint"),
			instant("createdAt").verbatim(),
			text("parent"),
			list("labels").verbatim(),
			text("payload").large(),
		},
		Later: []Field{text("traceParent")}, // the W3C trace context of its creator
		Forms: []Form{{"new", []string{"origin", "key", "fingerprint", "createdAt", "parent", "labels", "payload"}}},
	},
	{
		Name: "state", Role: Record, Doc: "a ticket's claim and progress",
		Fields: slices.Concat([]Field{
			// The first two outlive a claim, so that ending it the same way again is harmless.
			text("claim"), // its secret
			// The verb that ended it; or h while it is handed to a waiter that has not collected it;
			// or p while it is provisional.
			text("ended"),
			duration("ttl").verbatim(),
		}, progressFields),
		Later: slices.Concat(rareProgressFields, []Field{
			// Empty until a claim lapses. Then p(ardoned), while a lapse that spent no attempt may yet count; or
			// s(ettled).
			text("lapse"),
		}),
		Forms: []Form{{"new", []string{"state", "queue", "attempts", "deadline", "updatedAt", "result"}}},
	},
	{
		Name: "progress", Role: Record, Doc: "a ticket as a step left it, for that step's receipt",
		Fields: progressFields, Later: rareProgressFields,
	},
	{
		Name: "claim", Role: Record, Doc: "the claim that a request got, for its receipt",
		Fields: []Field{text("secret"), text("number")},
	},
	{
		Name: "outcomes", Role: Record, Doc: "the keys of a ticket's finishes, and when the last expires",
		Fields: []Field{instant("sweepAt"), list("keys").verbatim()},
	},
	{
		Name: "waiter", Role: Record, Doc: "a claim that waits for a ticket",
		Fields: []Field{text("channel"), text("queue"), integer("position"), instant("deadline")},
	},
	{
		Name: "row", Role: Input, Doc: "one ticket of an imported ledger",
		Fields: []Field{
			integer("number").verbatim(), text("state"), text("queue"), integer("attempts").verbatim(),
			instant("updatedAt").verbatim(), text("result").large(), text("digest"), instant("createdAt").verbatim(),
			text("parent"), list("labels").verbatim(), text("payload").large(),
			text("group"), instant("notBefore").verbatim(), text("failure"),
		},
	},
	{
		Name: "hold", Role: Input, Doc: "what holds a new ticket back",
		Fields: []Field{text("group"), duration("delay"), instant("notBefore").verbatim()},
	},
}

var ticketViews = []Layout{
	{
		Name: "ticket", Role: View, From: "progress", Doc: "a ticket",
		Fields: slices.Concat(
			[]Field{text("prefix").given(), text("number").given(), integer("width").given()},
			progressFields,
			rareProgressFields,
			[]Field{nested("body", "body").given()},
		),
	},
	{
		Name: "brief", Role: View, Prefix: "brief\x1d", Doc: "a new ticket, less what its request says",
		Fields: []Field{text("prefix"), text("number"), instant("createdAt").verbatim(), integer("width")},
	},
	{
		Name: "claim", Role: View, Doc: "a claim",
		Fields: []Field{text("secret"), duration("left").verbatim(), duration("ttl").verbatim(), flag("checkInFirst")},
	},
	{
		Name: "sequence", Role: View, From: "sequence", Doc: "a sequence's settings and counters",
		Fields: []Field{
			text("prefix"), integer("start").verbatim(), integer("maxAttempts").verbatim(),
			instant("createdAt").verbatim(), integer("next"), integer("gaps"), integer("purged"),
			integer("width"), duration("firstBackoff"), duration("maxBackoff"),
		},
	},
	{
		Name: "queue", Role: View, From: "queue", Doc: "a queue's waiting claims, and its tickets in each state",
		Fields: slices.Concat([]Field{text("name"), integer("workers").given()}, countFields, rareCountFields),
	},
	{
		Name: "imported", Role: View, Doc: "what became of some rows of a ledger",
		Fields: []Field{integer("added"), integer("unchanged"), integer("purged")},
	},
	{
		Name: "stretch", Role: View,
		Doc:    "how many tickets a step of long work handled, and the last that it looked at",
		Fields: []Field{integer("count"), integer("last").verbatim()},
	},
}

var ticketWrites = []Step{
	{Name: "create", Args: []Field{
		text("state"), text("queue"), text("parent"), list("labels").verbatim(), text("payload"), text("fingerprint"),
		text("key"), text("request"), duration("life").verbatim(),
		text("hold"),
	}},
	{Name: "claim", Weight: 2, Args: []Field{
		text("phase"), text("secret"), text("queue"), text("worker"), duration("ttl").verbatim(), duration("wait"),
		text("receipt"), text("number"), text("granted"), flag("provisional"),
	}},
	{Name: "checkin", Urgent: true, Renews: true, Args: []Field{list("numbers"), list("claims")}},
	{Name: "finish", Urgent: true, Args: []Field{
		text("verb"), text("prefix"), text("number"), text("claim"), text("result"), text("receipt"),
		text("failure"), duration("delay"), flag("final"),
	}},
	{Name: "extend", Weight: 2, Urgent: true, Renews: true, Args: []Field{
		text("prefix"), text("number"), text("claim"), duration("ttl").verbatim(), duration("atLeast"),
	}},
	{Name: "tidy"},
	{Name: "init", Args: []Field{
		text("prefix"), integer("start"), integer("maxAttempts"),
		integer("width"), duration("firstBackoff"), duration("maxBackoff"),
	}},
	{Name: "configure", Args: []Field{
		integer("maxAttempts").nullable(), duration("firstBackoff").nullable(), duration("maxBackoff"),
		text("receipt"),
	}},
	{Name: "destroy", Weight: wholeBatch, Args: []Field{text("receipt")}},
	{Name: "revive", Weight: wholeBatch, Args: []Field{
		text("queue"), text("parent"), text("label"), text("group"), integer("limit"), text("receipt"),
	}},
	{Name: "register", Args: []Field{text("name"), flag("remove")}},
	{Name: "occupy", Args: []Field{text("file"), text("run"), duration("ttl")}},
	{Name: "vacate", Args: []Field{text("file"), text("run"), flag("complete")}},
	{Name: "allot", Args: []Field{integer("lowest"), integer("highest"), integer("unused")}},
	{Name: "import", Weight: wholeBatch, Args: []Field{text("rows")}},
	{Name: "purge", Weight: wholeBatch, Args: []Field{
		text("state"), integer("after").verbatim(), integer("limit"), instant("before"), flag("records"),
	}},
}

var ticketReads = []Step{
	{Name: "sequence", Args: []Field{flag("tidyFirst")}},
	{Name: "ticket", Args: []Field{flag("tidyFirst"), text("prefix"), text("number")}},
	{Name: "tickets", Args: []Field{
		flag("tidyFirst"), integer("after").verbatim(), integer("limit"),
		text("state"), text("queue"), text("parent"), text("label"), text("group"),
	}},
	{Name: "finished", Args: []Field{list("numbers")}},
	{Name: "registered", Args: []Field{text("after"), integer("limit")}},
	{Name: "probe", Args: []Field{list("numbers"), list("digests")}},
	{Name: "totals"},
	{Name: "examine", Args: []Field{text("state"), integer("after").verbatim(), integer("limit")}},
}
