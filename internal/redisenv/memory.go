package redisenv

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

const (
	// nearlyFullPercent of maxmemory leaves an operator time to act.
	nearlyFullPercent = 85
	// A call's own buffers count against maxmemory, so Redis refuses work while INFO still shows a little room.
	// It is full with less than the smaller of these left.
	fullMarginPercent, fullMarginBytes = 2, 4 << 20
)

// Memory is one primary's use of its maxmemory.
type Memory struct {
	Node string
	// limit is 0 if there is none, or if it is hidden.
	used, limit int64
}

// ReadMemory asks every primary. With an error, it still returns what the others said.
func ReadMemory(ctx context.Context, client redis.UniversalClient) (found []Memory, _ error) {
	var mu sync.Mutex
	err := EachPrimary(ctx, client, func(ctx context.Context, primary *redis.Client) error {
		info, err := readInfo(ctx, primary)
		if err != nil {
			return err
		}
		memory := memoryOf(info)
		memory.Node = Address(primary)
		mu.Lock()
		defer mu.Unlock()
		found = append(found, memory)
		return nil
	})
	return found, err
}

// memoryOf counts as Redis does, which leaves out the buffers of replicas and of the append-only file.
func memoryOf(info map[string]string) Memory {
	number := func(name string) int64 {
		value, _ := strconv.ParseInt(info[name], 10, 64) // 0 if it is hidden
		return value
	}
	return Memory{used: number("used_memory") - number("mem_not_counted_for_evict"), limit: number("maxmemory")}
}

// IsFull reports whether Redis refuses new work for lack of memory.
func (m Memory) IsFull() bool {
	margin := min(m.limit/100*fullMarginPercent, fullMarginBytes)
	return m.limit > 0 && m.used >= m.limit-margin
}

// IsLow reports whether Redis is full, or nearly.
func (m Memory) IsLow() bool { return m.limit > 0 && m.used >= m.limit/100*nearlyFullPercent }

// Finding is at most a warning, as a full Redis must still be opened, to release locks and to make room.
func (m Memory) Finding() Finding {
	f := Finding{Node: m.Node, Topic: "memory"}
	if m.limit == 0 {
		f.Fact = "it shows no maxmemory."
		return f
	}
	const mebibyte = 1 << 20
	share := fmt.Sprintf("%d%% of its maxmemory of %.1f MiB", 100*m.used/m.limit, float64(m.limit)/mebibyte)
	switch {
	case m.IsFull():
		f.Fact = "it is full, at " + share + ", so new coupons, tickets and leases are refused."
	case m.IsLow():
		f.Fact = "it is nearly full, at " + share + "."
	default:
		f.Fact = "it uses " + share + "."
		return f
	}
	f.Level = Warning
	f.Fix = "Raise maxmemory, or make room: delete old campaigns, trim the event feed or purge tickets."
	return f
}
