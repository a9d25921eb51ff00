//go:build unix

package inprocess

import (
	"slices"
	"strings"
)

// treatment is what the journal needs done with a command. One that has none is refused,
// unless miniredis knows it as a read or does not know it at all.
type treatment int

const (
	// passed commands change no data themselves. A script's own commands come by one at a time.
	passed treatment = iota + 1
	// journaled commands have the same effect whenever they are repeated on the same data, here or in Redis,
	// once their times are absolute and their stream ids are spelled out.
	journaled
	// timed commands read a key's expiry time.
	timed
)

var treatments = tabulate(map[treatment]string{
	passed: `AUTH CLIENT CLUSTER COMMAND ECHO HELLO INFO MEMORY OBJECT PING QUIT TIME WAIT XINFO
		EVAL EVALSHA SCRIPT MULTI EXEC DISCARD WATCH UNWATCH
		PUBLISH PUBSUB SUBSCRIBE UNSUBSCRIBE PSUBSCRIBE PUNSUBSCRIBE`,
	journaled: `DEL UNLINK RENAME PERSIST EXPIRE EXPIREAT PEXPIRE PEXPIREAT FLUSHALL FLUSHDB
		SET SETNX MSET MSETNX GETDEL GETSET APPEND SETRANGE SETBIT INCR INCRBY DECR DECRBY
		HSET HSETNX HMSET HDEL HINCRBY
		LPUSH RPUSH LPOP RPOP LSET LREM LTRIM SADD SREM
		ZADD ZINCRBY ZREM ZREMRANGEBYLEX ZREMRANGEBYRANK ZREMRANGEBYSCORE ZPOPMIN ZPOPMAX
		XADD XTRIM`,
	timed: `TTL PTTL EXPIRETIME PEXPIRETIME`,
})

func tabulate(lists map[treatment]string) map[string]treatment {
	table := map[string]treatment{}
	for treatment, names := range lists {
		for name := range strings.FieldsSeq(names) {
			table[name] = treatment
		}
	}
	return table
}

// trimsRoughly reports whether a command lets Redis keep more of a stream than miniredis does.
func trimsRoughly(args []string) bool {
	switch args[0] {
	case "XTRIM":
		return slices.Contains(args, "~")
	case "XADD":
		return slices.Contains(args[:streamIDPlace(args)], "~")
	}
	return false
}

// streamIDPlace returns where the entry's id is in an XADD, or the command's length if it has none.
func streamIDPlace(args []string) int {
	for at := 2; at < len(args); at++ {
		switch strings.ToUpper(args[at]) {
		case "NOMKSTREAM":
		case "MAXLEN", "MINID":
			at++
			if at < len(args) && (args[at] == "=" || args[at] == "~") {
				at++
			}
		default:
			return at
		}
	}
	return len(args)
}
