package schema

// wholeBatch is the weight of a step that does a chunk of long work, and so shares its batch with no other.
const wholeBatch = -1

// WholeBatch reports whether the step shares its batch with no other.
func (s Step) WholeBatch() bool { return s.Weight == wholeBatch }

var positionFields = []Field{
	text("epoch"),
	integer("point").verbatim(),
	integer("next").verbatim(), // a sequence's next number, or 0
}

// Core is what the programs share.
var Core = Program{
	Kind: "core",
	// The engine makes the first key, as its name holds the id of the calling process.
	Keys: []string{"batch", "main", "temporary", "sweep", "timers", "wakes", "history"},
	Layouts: []Layout{
		{
			Name: "line", Role: Record,
			Doc:    "the positions of a line's first slot and next free slot, and how many waiters it has",
			Fields: []Field{integer("head"), integer("tail"), integer("length")},
		},
		{
			Name: "process", Role: Record, Flat: true, Doc: "a process that has waiters in the scope, or has just had",
			Fields: []Field{
				instant("since"), // from when it has been present without a break
				instant("deadline"),
				integer("stamp").verbatim(), // of its latest heartbeat: see lua/core/waiting/presence.lua
				instant("resumed"),          // the start of the latest grace after which it has caught up
				flag("active"),              // it has not said that its last waiter has gone
				flag("hasNewWaiter"),        // one has taken its first place since its latest heartbeat
			},
			Optional: 1, // format 2 lacks it
		},
		{
			Name: "liveness", Role: Record, Flat: true, Doc: "what a scope knows of its processes as a whole",
			Fields: []Field{
				instant("heardAt"),          // from any of them
				integer("awaitedProcesses"), // how many have yet to catch up after the latest silence
				integer("activeProcesses"),
				instant("silentFrom"),
				instant("graceFrom"),
				instant("graceUntil"),
				flag("outageConfirmed"), // a process from before that silence has come back, so it was an outage
				flag("hadGrace"),        // the present silence has had its grace
				text("scanCursor"),      // of the orphan scan, while there is one
				flag("scanAgain"),       // another must follow that one
			},
		},
		{
			Name: "queued", Role: View, Flat: true, Prefix: "queued\x1d", Doc: "a waiter's place",
			Fields: []Field{
				integer("position").verbatim(),
				text("number"),               // under which it can rejoin
				text("mark"),                 // tells the messages about this place from those about an earlier one
				text("key"),                  // under which it is stored, unless that is its id
				duration("dueIn").verbatim(), // until what it waits for lapses, or 0
				flag("mustPoll").verbatim(),  // it shares an idempotency key, and may not be woken
			},
		},
		{
			Name: "changes", Role: View, Doc: "what has changed since a point in a scope's history",
			Fields: []Field{
				integer("through"), // the point that this reaches
				flag("more"),       // there is history after that
				flag("due"),        // a timer is, so a tick may change more
				flag("all"),        // anything may have changed
				list("subjects"),   // their ids
			},
		},
		{
			Name: "beat", Role: View, Doc: "the answer to a heartbeat",
			Fields: []Field{
				flag("intact"),           // the scope has all that it had at the previous heartbeat
				integer("grace"),         // the start of a grace that awaits this process, or 0
				duration("dueIn"),        // until there is something to do, and at most a heartbeat
				integer("placedChecked"), // how many of those handles
				integer("departedChecked"),
				integer("woken"), // how many of the following parts are ids
				text("wakeCursor"),
				text("listCursor"), // empty after the last page
			},
		},
		{
			Name: "position", Role: View, Doc: "how far a scope's history had come: see lua/core/store/history.lua",
			Fields: positionFields,
		},
		{
			Name: "skip", Role: View, Doc: "where a sequence goes on after a loss, and how many numbers it has skipped",
			Fields: []Field{integer("next"), integer("skipped")},
		},
		{
			Name: "notes", Role: Input, Doc: "what a process says of a batch that is not an ordinary one",
			// The position, unless its epoch is empty, is one that the scope must still have.
			Fields: append([]Field{flag("isResent"), flag("isInGrace")}, positionFields...),
		},
		{
			Name: "loss", Role: Record, PassedOn: true,
			Doc: "why a scope is stopped, and what it is known to have lost",
			Fields: []Field{
				text("cause"), // rewound, restored or sealed
				instant("noticedAt"),
				integer("keptUntil").verbatim(), // the point of the last write before the lost ones, or 0 if unknown
				integer("lostUntil").verbatim(), // the point of the last write that is known to be lost, or 0
				integer("next"),                 // the highest that a lost position had
			},
		},
	},
	Reads: []Step{
		{Name: "loss"},
		{Name: "kept", Args: []Field{text("epoch"), integer("point")}},
	},
	Writes: []Step{
		{Name: "verify"},
		{Name: "stop", Weight: wholeBatch, Args: []Field{text("cause")}},
		{Name: "accept", Weight: wholeBatch, Args: []Field{integer("next")}},
		{Name: "recall", Args: []Field{text("receipt")}},
		{Name: "remember", Args: []Field{text("receipt"), text("result")}},
		{Name: "beat", Args: []Field{
			integer("stamp").verbatim(), integer("previousStamp").verbatim(), text("wakeCursor"), flag("active"),
			flag("closing"), text("placed"), text("departed"), text("listCursor"),
		}},
		{Name: "resume", Args: []Field{integer("grace")}},
		{Name: "tick"},
	},
}
