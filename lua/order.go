package lua

import (
	"fmt"
	"slices"
	"strings"
)

const (
	core = "core"
	// generated modules follow the schema, and may require anything. They list the steps, for one.
	generated = "gen"
	// topLevel stands for the files that are in no folder.
	topLevel = "."
	// entries stands for a program's two scripts, and the generated lists of their steps.
	entries = "(entries)"
)

// folderOrder lists the folders of core and of each program, lowest first. A module may require
// those of its own folder and of lower ones. All of core is lower than any program.
var folderOrder = map[string][]string{
	core:     {generated, "store", "idempotency", "waiting", "batch", "reads", "steps"},
	"coupon": {generated, "campaign", "feed", "issuing", "reservation", "line", topLevel, "reads", "steps", entries},
	"lock":   {generated, "lease", "key", "nesting", "granting", topLevel, "reads", "steps", entries},
	"ticket": {generated, "store", "lifecycle", "claims", topLevel, "reads", "steps", entries},
}

// placeOf returns a module's kind, which is core or a program, and its folder in that.
func placeOf(module string) (kind, folder string) {
	kind, rest, _ := strings.Cut(module, ".")
	switch rest {
	case "write", "read", "gen.steps", "gen.reads":
		return kind, entries
	}
	folder, _, inFolder := strings.Cut(rest, ".")
	if !inFolder {
		return kind, topLevel
	}
	return kind, folder
}

// checkOrder returns an error unless one module may require another.
func checkOrder(module, required string) error {
	kind, folder := placeOf(module)
	requiredKind, requiredFolder := placeOf(required)
	order, hasOrder := folderOrder[kind]
	if !hasOrder || folder == generated {
		return nil
	}
	requiredRank := slices.Index(folderOrder[requiredKind], requiredFolder)
	switch {
	case requiredKind != kind && requiredKind != core:
		return fmt.Errorf("lua: %s requires %s, which is neither its own program's nor core's", module, required)
	case requiredRank < 0:
		return fmt.Errorf("lua: the folder of %s has no place in lua/order.go", required)
	case requiredKind == kind && requiredRank > slices.Index(order, folder):
		return fmt.Errorf("lua: %s requires %s, which is in a higher folder: see lua/order.go", module, required)
	}
	return nil
}
