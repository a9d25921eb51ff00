//go:build unix

package inprocess

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/firstcome-go/firstcome/internal/aof"
)

const (
	// dumpValues is how many values a command of a dump has. It is even, so pairs stay whole.
	dumpValues = 128
	// dumpFrameBytes is where a dump ends a frame, as whoever loads one holds all of it in memory.
	dumpFrameBytes = 1 << 20
)

// dumper writes the commands that build a keyspace. After an error it writes no more.
type dumper struct {
	ctx      context.Context
	to       io.Writer
	commands []byte
	err      error
}

// dump writes out a keyspace that nothing else is using.
func (k *keyspace) dump(ctx context.Context, to io.Writer) error {
	d := &dumper{ctx: ctx, to: to}
	for _, key := range k.redis.Keys() {
		if err := k.dumpKey(d, key); err != nil {
			return err
		}
		if expiry := k.redis.TTL(key).Milliseconds(); expiry > 0 {
			d.add("PEXPIREAT", key, strconv.FormatInt(expiry, 10))
		}
		if d.err != nil {
			return d.err
		}
	}
	d.endFrame()
	return d.err
}

func (k *keyspace) dumpKey(d *dumper, key string) error {
	switch kind := k.redis.Type(key); kind {
	case "string":
		value, err := k.redis.Get(key)
		d.add("SET", key, value)
		return err
	case "hash":
		fields, err := k.redis.HKeys(key)
		pairs := make([]string, 0, 2*len(fields))
		for _, field := range fields {
			pairs = append(pairs, field, k.redis.HGet(key, field))
		}
		d.addInParts("HSET", key, pairs)
		return err
	case "list":
		items, err := k.redis.List(key)
		d.addInParts("RPUSH", key, items)
		return err
	case "set":
		members, err := k.redis.Members(key)
		d.addInParts("SADD", key, members)
		return err
	case "zset":
		scores, err := k.redis.SortedSet(key)
		pairs := make([]string, 0, 2*len(scores))
		for member, score := range scores {
			pairs = append(pairs, strconv.FormatFloat(score, 'g', -1, 64), member)
		}
		d.addInParts("ZADD", key, pairs)
		return err
	case "stream":
		entries, err := k.redis.Stream(key)
		for _, entry := range entries {
			d.add(append([]string{"XADD", key, entry.ID}, entry.Values...)...)
		}
		if len(entries) == 0 {
			d.add("XADD", key, "MAXLEN", "0", k.lastIDs[key], "", "")
		}
		return err
	default:
		return fmt.Errorf("the journal cannot keep a %s", kind)
	}
}

func (d *dumper) addInParts(command, key string, values []string) {
	for part := range slices.Chunk(values, dumpValues) {
		d.add(append([]string{command, key}, part...)...)
	}
}

func (d *dumper) add(args ...string) {
	d.commands = aof.AppendCommand(d.commands, args...)
	if len(d.commands) >= dumpFrameBytes {
		d.endFrame()
	}
}

func (d *dumper) endFrame() {
	if d.err == nil {
		d.err = context.Cause(d.ctx)
	}
	if d.err == nil {
		_, d.err = d.to.Write(aof.Frame(d.commands))
	}
	d.commands = d.commands[:0]
}
