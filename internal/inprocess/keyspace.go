//go:build unix

package inprocess

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"

	"github.com/firstcome-go/firstcome/internal/aof"
)

// queued is the reply to a command between MULTI and EXEC.
const queued = "+QUEUED\r\n"

// keyspace is miniredis, and a record of its writes. It runs one command at a time, but for reads that block.
type keyspace struct {
	redis    *miniredis.Miniredis
	commands *server.Server
	// own is the client that the engine's own commands come from.
	own *server.Peer
	// written has the writes that the journal has yet to take.
	written []byte
	// lastIDs has each stream's last id, which Redis remembers of an empty stream and miniredis does not.
	lastIDs map[string]string

	// capturing is set while a command that was intercepted runs after all, with its reply going to captured.
	capturing bool
	captured  bytes.Buffer
	capture   *bufio.Writer
}

func newKeyspace() (*keyspace, error) {
	k := &keyspace{redis: miniredis.NewMiniRedis(), own: server.NewPeer(nil), lastIDs: map[string]string{}}
	k.capture = bufio.NewWriter(&k.captured)
	conn, err := k.redis.Dial() // which starts it with no listener
	if err != nil {
		return nil, err
	}
	k.commands = k.redis.Server()
	k.commands.SetPreHook(k.intercept)
	return k, conn.Close()
}

// requirePassword shuts out every client but the engine's own.
func (k *keyspace) requirePassword(password string) {
	k.redis.RequireAuth(password)
	k.reply(k.own, []string{"AUTH", password})
}

// intercept sees every command, a script's too, and reports whether it has answered.
func (k *keyspace) intercept(client *server.Peer, name string, rest ...string) bool {
	treatment := k.treatmentOf(name)
	if treatment == passed || k.capturing {
		return false
	}
	args := append([]string{name}, rest...)
	reply := ""
	switch {
	case treatment == timed:
		reply = k.readTime(client, args)
	case treatment == journaled && !trimsRoughly(args):
		reply = k.write(client, args)
	}
	if reply == "" || reply == queued {
		// EXEC would run a queued command unseen. A malformed one makes miniredis discard the transaction.
		k.reply(client, []string{"GET"})
		reply = "-ERR the in-process engine cannot journal this use of " + name + "; install Redis\r\n"
	}
	client.WriteRaw(reply)
	return true
}

func (k *keyspace) treatmentOf(name string) treatment {
	treatment, listed := treatments[name]
	if !listed && (k.commands.IsReadOnlyCommand(name) || !k.commands.IsRegisteredCommand(name)) {
		return passed
	}
	return treatment
}

// reply runs a command as a client, and returns the reply in place of sending it.
func (k *keyspace) reply(client *server.Peer, args []string) string {
	double := server.NewPeer(k.capture)
	double.Ctx = client.Ctx
	double.Resp3 = client.Resp3
	k.captured.Reset()
	k.capturing = true
	defer func() { k.capturing = false }() // a script outlives a panic in one of its commands
	k.commands.Dispatch(double, args)
	double.Flush()
	client.Ctx = double.Ctx
	return k.captured.String()
}

func (k *keyspace) readTime(client *server.Peer, args []string) string {
	reply := k.reply(client, append([]string{"PTTL"}, args[1:]...))
	expiry, err := strconv.ParseInt(strings.Trim(reply, ":\r\n"), 10, 64)
	if err != nil || expiry < 0 {
		return reply
	}
	return fmt.Sprintf(":%d\r\n", timeReply(args[0], expiry, time.Now()))
}

// write runs a write, and records it if it ran.
func (k *keyspace) write(client *server.Peer, args []string) string {
	args = withAbsoluteTime(args, time.Now())
	reply, ran := k.apply(client, args)
	if ran {
		k.written = aof.AppendCommand(k.written, args...)
	}
	return reply
}

// apply runs a write whose time is absolute. It puts the id that an XADD got into its arguments.
func (k *keyspace) apply(client *server.Peer, args []string) (reply string, ran bool) {
	reply = k.reply(client, withTimeAsTTL(args))
	if strings.HasPrefix(reply, "-") || reply == queued {
		return reply, false
	}
	switch args[0] {
	case "XADD":
		lengthAndID := strings.Fields(reply)
		if len(lengthAndID) < 2 {
			return reply, false // NOMKSTREAM, and there is no stream
		}
		args[streamIDPlace(args)] = lengthAndID[1]
		k.lastIDs[args[1]] = lengthAndID[1]
	case "RENAME":
		if id, isStream := k.lastIDs[args[1]]; isStream {
			delete(k.lastIDs, args[1])
			k.lastIDs[args[2]] = id
		}
	case "DEL", "UNLINK":
		for _, key := range args[1:] {
			delete(k.lastIDs, key)
		}
	}
	return reply, true
}

// errForeign is for a command in the journal that only Redis can have put there.
var errForeign = errors.New("it has a command that the in-process engine cannot run")

// replay runs a command of the journal.
func (k *keyspace) replay(args []string) error {
	if slices.Equal(args, []string{"SELECT", "0"}) {
		return nil
	}
	if treatments[args[0]] == journaled {
		if _, ran := k.apply(k.own, args); ran {
			return nil
		}
	}
	return fmt.Errorf("%w (%.20q)", errForeign, args[0])
}

// sweep deletes the keys whose time has come.
func (k *keyspace) sweep(now time.Time) {
	for _, key := range k.redis.Keys() {
		if expiry := k.redis.TTL(key).Milliseconds(); expiry > 0 && expiry <= now.UnixMilli() {
			k.write(k.own, []string{"DEL", key})
		}
	}
}
