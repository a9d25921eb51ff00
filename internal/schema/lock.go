package schema

import "slices"

var acquireArgs = []Field{
	text("phase"), text("secret"), list("keys").verbatim(), duration("ttl").verbatim(),
	duration("wait").verbatim(), text("number"), text("owner"), text("parent"), text("receipt"),
}

var lock = Program{
	Kind: "lock",
	Keys: []string{"queue", "deadlines"},
	Layouts: []Layout{
		{
			Name: "meta", Role: Record, Flat: true, Doc: "the namespace's format, and the last token that it gave",
			Fields: []Field{text("format"), integer("token").verbatim()},
		},
		{
			Name: "lock", Role: Record, Flat: true, Doc: "a key that is held or has a queue",
			Fields: []Field{
				integer("token").verbatim(),
				integer("waiting"),
				list("holders"), // secrets; there are several only when one lease re-enters another's key
			},
			Later: []Field{nested("sharing", "sharing")},
		},
		{
			Name: "lease", Role: Record, Flat: true, Doc: "a lease, granted or still waiting",
			Fields: []Field{
				list("keys"),
				list("tokens"),               // one for each key that it holds so far
				list("ancestors").verbatim(), // the secrets of the leases that it is nested in, outermost first
				text("marks"),                // see lua/lock/lease/leases.lua
				text("channel"),
				text("owner"),
				text("number"), // of its arrival, once it has had to queue, or if it only re-enters keys
				duration("ttl").verbatim(),
				instant("deadline").verbatim(),
			},
			Later: []Field{nested("terms", "terms")},
		},
		{
			Name: "sharing", Role: Record,
			Doc: "how a key is held by readers or as permits",
			Fields: []Field{
				integer("used"),     // the weight of its shares
				integer("capacity"), // the lowest limit that those came with; 0 for readers
				// The other limits that its shares came with, and the weight that has each:
				// see lua/lock/key/limits.lua.
				list("higherLimits"), list("higherWeights"),
			},
		},
		{
			Name: "terms", Role: Record, Doc: "how a lease is shared, weighted or bounded",
			Fields: []Field{
				list("weights"), // one for each key; 0 is exclusive
				list("limits"),  // one for each key; 0 unless it is for permits
				duration("maxHold"),
				duration("minHold"),
				instant("began"), // when it was collected, or 0
				// A lease holds a key that it re-enters just as its ancestor does.
				// These say what it asked of each such key.
				list("askedWeights"), list("askedLimits"),
			},
		},
		{
			Name: "bundle", Role: Record, Doc: "leases of one process that are renewed together",
			Fields: []Field{
				instant("deadline"), integer("size"),
				integer("joins"), // how many leases have joined it, of which all but 'size' have left
				flag("retired"),  // it cannot be renewed
			},
		},
		{
			Name: "raise", Role: Record, Doc: "how leases that were put back have raised the namespace's last token",
			Fields: []Field{integer("from"), integer("to"), instant("endsAt")},
		},
		{
			Name: "branch", Role: Record, Doc: "the hold that a family has nested in a later namespace",
			Fields: []Field{
				text("namespace"),
				text("request"), // the digest of its idempotency key, or else its secret
				list("secrets"), // there are several only if the request was sent again
				instant("expectedUntil"),
				integer("stamp"), // when it was last stored, in microseconds
			},
		},
		{
			Name: "family", Role: View, Doc: "whether a family has a live lease, and its branch if it has one",
			Fields: []Field{
				text("root"), flag("live"),
				text("namespace"), list("secrets"), flag("expected"), integer("stamp"),
			},
		},
		{
			Name: "lease", Role: View, Flat: true, Doc: "a granted lease",
			Fields: []Field{text("secret"), duration("left"), list("tokens"), list("keys")},
		},
		{
			Name: "granted", Role: View, Flat: true,
			Doc: "the message to a waiter that holds all its keys, for its ttl",
			Fields: []Field{
				list("tokens"),
				integer("stamp").verbatim(), // of its process's latest heartbeat, which came before the grant
			},
		},
		{
			Name: "status", Role: View, Doc: "a key's holders, the length of its queue, and its first waiters",
			Fields: []Field{
				text("key"), integer("token").verbatim(), duration("left"), text("owner"), integer("waiting"),
				list("waiterOwners"), list("waiterMillis"), // for how long each has waited
				list("waiterWeights"), list("waiterLimits"),
				integer("used"), integer("capacity"), integer("limit"),
				list("holderOwners"), list("holderTokens"), list("holderWeights"), list("holderLefts"),
				list("holderMillis"), list("holderMarks"),
				flag("unsettled"), // used and limit may count shares that have lapsed
			},
		},
		{
			Name: "leader", Role: View, Doc: "the exclusive holder of a key; its token is 0 if there is none",
			Fields: []Field{integer("token").verbatim(), text("owner")},
		},
	},
	Writes: []Step{
		{Name: "acquire", Flat: true, Args: acquireArgs},
		{Name: "request", Args: slices.Concat(acquireArgs, []Field{
			list("weights"), list("limits"), duration("maxHold"), duration("minHold"),
		})},
		{Name: "evict", Weight: 4, Urgent: true, Args: []Field{
			text("key"), integer("token").verbatim(), flag("force"), text("receipt"),
		}},
		{Name: "release", Flat: true, Urgent: true, Args: []Field{text("secret"), list("keys").verbatim()}},
		{Name: "renew", Urgent: true, Renews: true, Args: []Field{text("secret"), flag("describe")}},
		{Name: "reassert", Args: []Field{
			text("secret"), duration("left"), text("record"), list("keys").verbatim(), list("tokens").verbatim(),
			duration("ttl").verbatim(), text("owner"), list("weights").verbatim(), list("limits").verbatim(),
		}},
		{Name: "join", Urgent: true, Renews: true, Args: []Field{
			text("secret"), integer("bundle").verbatim(), integer("joins"), integer("releases"),
		}},
		{Name: "prolong", Urgent: true, Renews: true, Args: []Field{
			integer("bundle").verbatim(), integer("joins"), integer("releases"), duration("ttl"),
		}},
		{Name: "reinstate", Urgent: true, Renews: true, Args: []Field{text("secret")}},
		{Name: "branch", Args: []Field{
			text("parent"), text("namespace"), text("secret"), text("receipt"), duration("within"),
		}},
		{Name: "expect", Urgent: true, Args: []Field{
			text("root"), text("namespace"), text("secret"), text("receipt"), duration("within"),
		}},
		{Name: "prune", Args: []Field{text("root"), integer("stamp")}},
		{Name: "settle", Weight: 128, Args: []Field{text("key")}},
	},
	Reads: []Step{
		{Name: "family", Args: []Field{text("secret")}},
		{Name: "inspect", Args: []Field{text("key")}},
		{Name: "leader", Args: []Field{text("key"), integer("known")}},
		{Name: "held", Args: []Field{text("cursor"), integer("fields").verbatim()}},
	},
}
