package migrate

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	mebibyte = 1 << 20
	// workingBytes is room for one page on its way through Redis, and for the scripts.
	workingBytes = mebibyte
	// tableBytes is what each record adds while its hash's table exists twice, and the new one is doubling.
	tableBytes = 24
)

const tooLittleMemory = "Redis has too little memory to migrate the data"

// checkMemory refuses a node that has a limit, and less than so many bytes left below it.
// A node that hides its memory is let pass: once begun, a migration also finishes in a full Redis.
func checkMemory(ctx context.Context, node *redis.Client, growth int64) error {
	info := node.InfoMap(ctx, "memory")
	if _, refused := errors.AsType[redis.Error](info.Err()); info.Err() != nil && !refused {
		return info.Err()
	}
	item := func(name string) int64 { return codec.ParseInt(info.Item("Memory", name)) }
	limit := item("maxmemory")
	used := item("used_memory") - item("mem_not_counted_for_evict")
	missing := used + growth + workingBytes - limit
	if limit == 0 || missing <= 0 {
		return nil
	}
	mebibytes := (missing + mebibyte - 1) / mebibyte
	return fault.New(fault.Unsupported, "%s, so nothing was changed; raise maxmemory by %d MiB",
		tooLittleMemory, mebibytes)
}
