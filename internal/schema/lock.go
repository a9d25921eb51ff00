package schema

var lock = Program{
	Kind:   "lock",
	Format: 1,
	Keys:   []string{"queue", "deadlines"},
	Layouts: []Layout{
		{
			Name: "meta", Role: Record, Flat: true, Doc: "the namespace's format, and the last token that it gave",
			Fields: []Field{integer("format"), integer("token").verbatim()},
		},
		{
			Name: "lock", Role: Record, Flat: true, Doc: "a key that is held or has a queue",
			Fields: []Field{
				integer("token").verbatim(),
				integer("waiting"),
				list("holders"), // secrets; there are several only when one lease re-enters another's key
			},
		},
		{
			Name: "lease", Role: Record, Flat: true, Doc: "a lease, granted or still waiting",
			Fields: []Field{
				list("keys"),
				list("tokens"),               // one for each key that it holds so far
				list("ancestors").verbatim(), // the secrets of the leases that it is nested in, outermost first
				text("marks"),                // see lua/lock/leases.lua
				text("channel"),
				text("owner"),
				text("number"), // of its arrival, once it has had to queue
				duration("ttl").verbatim(),
				instant("deadline").verbatim(),
			},
		},
		{
			Name: "bundle", Role: Record, Doc: "leases of one process that are renewed together",
			Fields: []Field{instant("deadline"), integer("size"), integer("joins")},
		},
		{
			Name: "lease", Role: View, Flat: true, Doc: "a granted lease",
			Fields: []Field{text("secret"), duration("left"), list("tokens"), list("keys")},
		},
		{
			Name: "granted", Role: View, Flat: true, Doc: "the message to a waiter that holds all its keys, for its ttl",
			Fields: []Field{
				text("kind"),     // 'granted'. The first release takes that for a stale deadline, and asks again.
				text("deadline"), // that its place had, which says which of its places the message is about
				list("tokens"),
				integer("stamp").verbatim(), // of its process's latest heartbeat, which came before the grant
			},
		},
		{
			Name: "status", Role: View, Doc: "a key's holder, the length of its queue, and its first waiters",
			Fields: []Field{
				text("key"), integer("token").verbatim(), duration("left"), text("owner"), integer("waiting"),
				list("waiterOwners"), list("waiterMillis"), // for how long each has waited
			},
		},
	},
	Writes: []Step{
		{Name: "acquire", Flat: true, Args: []Field{
			text("phase"), text("secret"), list("keys").verbatim(), duration("ttl").verbatim(),
			duration("wait").verbatim(), text("number"), text("owner"), text("parent"), text("receipt"),
		}},
		{Name: "release", Flat: true, Urgent: true, Args: []Field{text("secret"), list("keys").verbatim()}},
		{Name: "renew", Urgent: true, Args: []Field{text("secret")}},
		{Name: "join", Urgent: true, Args: []Field{
			text("secret"), text("bundle"), integer("joins"), duration("horizon"),
		}},
		{Name: "prolong", Urgent: true, Args: []Field{text("bundle"), integer("joins"), duration("ttl")}},
	},
	Reads: []Step{
		{Name: "alive", Args: []Field{text("secret")}},
		{Name: "inspect", Args: []Field{text("key")}},
		{Name: "held", Args: []Field{text("cursor"), integer("fields").verbatim()}},
	},
}
