package redisenv

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// InspectRun returns the id of a node's present run, and whether that run is seen to sync every write.
// The two questions share a connection, so one run answers both.
func InspectRun(ctx context.Context, primary *redis.Client) (id string, syncs bool, _ error) {
	pipe := primary.Pipeline()
	info := redis.NewInfoCmd(ctx, "info", "server")
	_ = pipe.Process(ctx, info) // only queues it
	settings := pipe.ConfigGet(ctx, "*append*")
	if _, err := pipe.Exec(ctx); err != nil && !IsRefusal(err) {
		return "", false, err
	}
	config := settings.Val() // empty if it is hidden
	return info.Item("Server", "run_id"), syncFlaw(config) == "", info.Err()
}
