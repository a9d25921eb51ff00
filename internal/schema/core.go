package schema

// wholeBatch is the weight of a step that does a chunk of long work, and so shares its batch with no other.
const wholeBatch = -1

// WholeBatch reports whether the step shares its batch with no other.
func (s Step) WholeBatch() bool { return s.Weight == wholeBatch }

// Core is what the programs share.
var Core = Program{
	Kind: "core",
	// The engine makes the first key, as its name holds the id of the calling process.
	Keys: []string{"batch", "main", "temporary", "sweep"},
	Layouts: []Layout{
		{
			Name: "line", Role: Record,
			Doc:    "the positions of a line's first slot and next free slot, and how many waiters it has",
			Fields: []Field{integer("head"), integer("tail"), integer("length")},
		},
	},
	Writes: []Step{
		{Name: "recall", Args: []Field{text("receipt")}},
		{Name: "remember", Args: []Field{text("receipt"), text("result")}},
	},
}
