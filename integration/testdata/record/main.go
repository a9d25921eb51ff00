// Command record makes a fixture. record.sh builds it inside a release's source, and runs its parts in turn.
package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
)

var (
	ctx = context.Background()
	raw = redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS")})
)

func main() {
	switch os.Args[1] {
	case "load":
		check(fixture.Send(ctx, raw, string(must(io.ReadAll(os.Stdin)))))
	case "dump":
		dump()
	case "live":
		runPhase(recordLive)
	case "stopped":
		runPhase(recordStopped)
	case "answer":
		answerPlan()
	case "merge":
		merge(os.Args[2], os.Args[3])
	}
}

// runPhase ends as a crash does, so that nothing is released and no waiter leaves.
func runPhase(record func()) {
	readPlan()
	record()
	time.Sleep(time.Second) // for heartbeats, and the agenda
	for _, act := range lastActs {
		act()
	}
	writePlan()
	check(syscall.Kill(os.Getpid(), syscall.SIGKILL))
}

// dump prints the commands that would store all that Redis holds.
func dump() {
	for _, key := range slices.Sorted(slices.Values(must(raw.Keys(ctx, "*").Result()))) {
		switch kind := must(raw.Type(ctx, key).Result()); kind {
		case "string":
			printCommand("SET", key, must(raw.Get(ctx, key).Result()))
		case "hash":
			fields := must(raw.HGetAll(ctx, key).Result())
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				printCommand("HSET", key, field, fields[field])
			}
		case "zset":
			for _, z := range must(raw.ZRangeWithScores(ctx, key, 0, -1).Result()) {
				printCommand("ZADD", key, fmt.Sprintf("%.0f", z.Score), z.Member.(string))
			}
		case "stream":
			dumpStream(key)
		default:
			panic(key + " is a " + kind)
		}
		if left := must(raw.PTTL(ctx, key).Result()); left > 0 {
			printCommand("PEXPIRE", key, fmt.Sprint(left.Milliseconds()))
		}
	}
}

// dumpStream parses the reply itself, to keep the order of an entry's values.
func dumpStream(key string) {
	entries := must(raw.Do(ctx, "XRANGE", key, "-", "+").Slice())
	for _, entry := range entries {
		id, values := entry.([]any)[0], entry.([]any)[1]
		command := []string{"XADD", key, id.(string)}
		for _, value := range values.([]any) {
			command = append(command, value.(string))
		}
		printCommand(command...)
	}
	if len(entries) == 0 {
		printCommand("XADD", key, "MAXLEN", "0", must(raw.XInfoStream(ctx, key).Result()).LastGeneratedID, "", "")
	}
}

func printCommand(args ...string) {
	fmt.Println(strings.Trim(fmt.Sprintf("%+q", args), "[]"))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
