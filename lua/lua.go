// Package lua holds every script that firstcome runs. It is not part of the
// compatibility promise.
//
// Each file is an ordinary Lua module. A kind of scope has one folder, with one
// writing and one reading program, so that a batch can mix its steps. What the
// kinds share is in core. The gen folders come from internal/schema.
package lua

import (
	"embed"
	"io/fs"
	"sync"
)

//go:embed core coupon lock ticket
var files embed.FS

// Program is the scripts of one kind of scope, and the keys that they use.
type Program struct {
	Kind string   // starts the hash tag of every scope
	Keys []string // KEYS[2] onwards
	// Durable says that a lost write could hand a thing out twice for good. Such a scope needs durable storage
	// and a replica's ack, and keeps a history. Locks instead recover by themselves.
	Durable bool
	// Write and Read link their script when they are first called, so that a process pays only for those it runs.
	Write, Read func() Script
}

var (
	// Coupon serves a namespace of campaigns.
	Coupon = newProgram(files, "coupon", couponKeys)
	// Lock serves a namespace of locks.
	Lock = newProgram(files, "lock", lockKeys)
	// Ticket serves one sequence.
	Ticket = newProgram(files, "ticket", ticketKeys)
)

// These require nothing, so they are sent as they are.
var (
	// Move changes a scope's time on the agenda.
	//
	//go:embed agenda/move.lua
	Move string
	// Fence is the quorum lock's one script of its own.
	//
	//go:embed quorum/fence.lua
	Fence string
	// Adopt ends the restore of a scope.
	//
	//go:embed restore/adopt.lua
	Adopt string
	// BeginMigration stamps a scope of an earlier format, and sets aside what must be rewritten.
	//
	//go:embed migrate/begin.lua
	BeginMigration string
	// AdvanceMigration stores one page of converted records.
	//
	//go:embed migrate/advance.lua
	AdvanceMigration string
	// StorePrimary replaces the record of a primary.
	//
	//go:embed primary/store.lua
	StorePrimary string
	// Permissions lists the commands that the user is denied.
	//
	//go:embed doctor/permissions.lua
	Permissions string
	// Probe tries a write.
	//
	//go:embed doctor/probe.lua
	Probe string
)

func newProgram(modules fs.FS, kind string, keys []string) Program {
	return Program{
		Kind:    kind,
		Durable: kind != "lock",
		Keys:    keys,
		Write:   linkOnce(modules, kind+".write"),
		Read:    linkOnce(modules, kind+".read"),
	}
}

// linkOnce panics on first use if the modules do not link. They are embedded, and a test links them all.
func linkOnce(modules fs.FS, entry string) func() Script {
	return sync.OnceValue(func() Script {
		script, err := link(modules, entry)
		if err != nil {
			panic(err)
		}
		return script
	})
}
