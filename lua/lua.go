// Package lua holds every script that firstcome runs. It is not part of the
// compatibility promise.
//
// Each transition is one file that defines a step. The steps of a package are
// joined with the helpers in lib into one writing and one reading program, so
// that a batch can mix transitions. lib/call.lua describes the calling convention.
package lua

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed lib coupon lock quorum ticket doctor
var files embed.FS

// Program is the source of a package's scripts and the keys that they use.
type Program struct {
	Kind        string   // starts the hash tag of every scope
	Keys        []string // KEYS[2] onwards
	Write, Read string
}

// Coupon serves a namespace of campaigns.
var Coupon = link("coupon",
	[]string{"main", "temporary", "sweep", "coupons", "users", "receipts", "ranks", "index", "events"},
	[]string{"record", "temporary", "line", "coupon/campaign", "coupon/coupon"},
	[]string{"receipt", "coupon/grant", "coupon/hold", "coupon/turn", "coupon/pending", "coupon/reap", "coupon/rush", "coupon/batch"})

// Lock serves a namespace of locks.
var Lock = link("lock",
	[]string{"main", "temporary", "sweep", "queue", "deadlines"},
	[]string{"lock/state"},
	[]string{"temporary", "lock/handoff", "lock/nest"},
	"lock/shortcut")

// Ticket serves one sequence.
var Ticket = link("ticket",
	[]string{"main", "temporary", "sweep", "bodies", "states", "index", "deadlines", "receipts"},
	[]string{"record", "line", "ticket/state"},
	[]string{"temporary", "receipt", "ticket/move", "ticket/batch"})

// Fence is the quorum lock's one script of its own. It stands alone.
var Fence = source("quorum/fence.lua")

// Permissions lists the commands that the user is denied. It stands alone.
var Permissions = source("doctor/permissions.lua")

// link joins a program's files. Helpers are listed in the order of their dependencies.
// Shortcuts run before the helpers are set up.
func link(kind string, keys, helpers, writeHelpers []string, shortcuts ...string) Program {
	head, guard := library("hash", "format")+library(helpers...), library("call", "guard")+library(shortcuts...)
	return Program{
		Kind:  kind,
		Keys:  keys,
		Write: guard + head + library(writeHelpers...) + source(kind+"/*.lua") + library("write"),
		Read:  library("call") + head + source(kind+"/read/*.lua") + library("read"),
	}
}

func library(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		text.WriteString(source("lib/" + name + ".lua"))
	}
	return text.String()
}

func source(pattern string) string {
	names, _ := fs.Glob(files, pattern)
	if len(names) == 0 {
		panic("lua: no embedded file matches " + pattern)
	}
	var text strings.Builder
	for _, name := range names {
		content, _ := files.ReadFile(name) // Glob has just listed it
		text.Write(content)
	}
	return text.String()
}
