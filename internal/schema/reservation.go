package schema

// These belong to the coupon program.

var reservationLayouts = []Layout{
	{
		Name: "reservation", Role: Record, Doc: "a reservation, or a place on a waiting list",
		Fields: []Field{
			text("gens"), // a list
			text("user"),
			text("receipt"),
			text("state"), // w(aiting), h(eld), c(onfirmed), r(eleased) or e(xpired)
			instant("createdAt").verbatim(),
			duration("ttl").verbatim(), // that it was, or will be, first held for
			flag("waitlist"),           // its request asked for the list
			text("slot"),               // on the list, if it has been there
		},
		// A million may wait, and have none of these.
		Later: []Field{
			instant("heldAt").verbatim(),
			instant("deadline").verbatim(),
			instant("endedAt").verbatim(),
			text("cause"),     // why it expired, unless its deadline passed
			text("waves"),     // a list, of the wave that each campaign's unit is from
			text("keys"),      // a list, of its coupons
			flag("customTTL"), // it has a receipt, and its request asked for another ttl than the default
		},
	},
	{
		Name: "tombstone", Role: Record, Doc: "what a deleted campaign's reservations need to know of it",
		Fields: []Field{text("name"), flag("visible")},
	},
	{
		Name: "reservation", Role: View, From: "reservation", Doc: "a reservation",
		Fields: []Field{
			text("id"),
			text("state").given(),
			text("user"),
			list("names").verbatim(),
			instant("createdAt").verbatim(),
			instant("deadline").verbatim().given(),
			integer("position").verbatim().given(),
			text("cause").given(),
			list("waves").verbatim().given(),
		},
	},
	{
		Name: "inspected", Role: View, Doc: "a live reservation, what is wrong with it, and its user's allowance used",
		Fields: []Field{text("flaw"), integer("used"), nested("reservation", "reservation")},
	},
}

var reservationWrites = []Step{
	{Name: "reserve", Args: []Field{
		text("phase"), list("names").verbatim(), duration("wait"), flag("publicOnly"), text("user"), text("receipt"),
		text("id"), duration("ttl"), flag("waitlist"),
	}},
	{Name: "confirm", Urgent: true, Args: []Field{text("phase"), text("id"), duration("wait"), text("codes")}},
	{Name: "extend", Weight: 2, Urgent: true, Args: []Field{text("id"), duration("ttl")}},
	{Name: "release", Weight: 2, Urgent: true, Args: []Field{text("id"), text("shopper"), author}},
	{Name: "settle", Args: []Field{text("name")}},
}

var reservationReads = []Step{
	{Name: "reservation", Args: []Field{text("id"), text("shopper")}},
	{Name: "reservedBy", Args: []Field{text("user"), text("after"), integer("limit"), flag("publicOnly")}},
	{Name: "reservedOf", Args: []Field{
		text("name"), text("gen"), text("section"), text("after"), integer("limit"), flag("inspect"),
	}},
	{Name: "changes", Args: []Field{integer("after")}},
}
