package migrate

import "strings"

// Every process of the earlier release has stopped, so what a scope knows of them is dropped. Their waiters stay:
// the scripts clear those away as they do after any crash, and keep the counts right that include them.

// convertCore takes the records of a main hash that are not particular to its kind.
func convertCore(p *page, r record) {
	switch {
	case r.field == "Roll": // when the processes were last heard from
	case strings.HasPrefix(r.field, "W"): // one of them
		p.add("ZREM", p.scope.key("timers"), r.field)
	default:
		p.put(r.field, r.value)
	}
}

func dropWakes(p *page) { p.addAlone("UNLINK", p.scope.key("wakes")) }
