package link

import (
	"errors"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

// Program is a [lua.Program] ready to be called.
type Program struct {
	kind        string
	keys        []string
	durable     bool
	write, read func() *script
}

type script struct {
	lua.Script
	hash string
}

// Compile prepares a program. Each of its scripts is linked and hashed on its first use.
func Compile(source lua.Program) *Program {
	return &Program{
		kind: source.Kind, keys: source.Keys, durable: source.Durable,
		write: prepare(source.Write), read: prepare(source.Read),
	}
}

func prepare(linkScript func() lua.Script) func() *script {
	return sync.OnceValue(func() *script {
		linked := linkScript()
		return &script{linked, redis.NewScript(linked.Source).Hash()}
	})
}

// Kind starts the hash tag of each of the program's scopes.
func (p *Program) Kind() string { return p.kind }

// failedPrefix starts the reply of a step that raised an error: see lua/core/batch/failure.lua.
const failedPrefix = "failed" + codec.PartSeparator

// stepError returns the error that a step raised, or nil if text is an ordinary reply.
func (s *script) stepError(text string) error {
	message, failed := strings.CutPrefix(text, failedPrefix)
	if !failed {
		return nil
	}
	return fault.Wrap(fault.New(fault.Internal, "a script failed; nothing was done"), errors.New(s.Locate(message)))
}
