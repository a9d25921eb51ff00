package migrate

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/lua"
)

// Scope says where a namespace or a sequence is stored.
type Scope struct {
	// Node is the primary that has its keys.
	Node *redis.Client
	// Kind is that of its program, and Stem starts each of its keys.
	Kind, Stem string
}

func (s Scope) key(name string) string { return s.Stem + name }

// aside returns where a hash waits to be rewritten.
func (s Scope) aside(name string) string { return s.Stem + "migrating:" + name }

// State is what a scope needs before this build can use it.
type State int

// The states.
const (
	// Current needs nothing: it has this build's format, or does not exist.
	Current State = iota
	// Earlier has an earlier format.
	Earlier
	// Begun is being migrated, or its migration was interrupted.
	Begun
	// Later has a format that this build does not know.
	Later
)

// State reads the scope's state, and changes nothing.
func (s Scope) State(ctx context.Context) (State, error) {
	m, err := s.readMeta(ctx)
	return m.state(), err
}

// meta is the field 'meta' of a scope's main hash, as lua/core/store/scope.lua reads it.
type meta struct {
	text   string
	format int // 0 if the text does not start with one
	begun  bool
	// record is the scope's own record, which during a migration follows the stamp.
	record string
}

var metaPattern = regexp.MustCompile(`(?s)^(\d+)(?:(m)\w*` + codec.FieldSeparator + `(.*))?`)

func parseMeta(text string) meta {
	m := meta{text: text, record: text}
	match := metaPattern.FindStringSubmatch(text)
	if match == nil {
		return m
	}
	m.format, _ = strconv.Atoi(match[1]) // a number that is too large reads as the largest
	m.begun = match[2] != ""
	if m.begun {
		m.record = match[3]
	}
	return m
}

// newStamp returns a stamp that no other script has ever stored. A counter would not do: after a failover that loses
// some pages it would reach the same value again, with other records left.
func newStamp() string { return strconv.Itoa(lua.Format) + "m" + rand.Text() + codec.FieldSeparator }

func (m meta) state() State {
	switch {
	case m.format > lua.Format:
		return Later
	case m.begun:
		return Begun
	case m.format == 0 || m.format == lua.Format:
		return Current
	default:
		return Earlier
	}
}

func (s Scope) readMeta(ctx context.Context) (meta, error) {
	text, err := s.Node.HGet(ctx, s.key("main"), "meta").Result()
	if errors.Is(err, redis.Nil) {
		return meta{}, nil
	}
	return parseMeta(text), err
}
