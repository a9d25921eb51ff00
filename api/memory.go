package api

import (
	"context"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/store"
)

const redisFull, redisNearlyFull = "redis_full", "redis_nearly_full"

var memoryAlarms = alarmSource{names: []string{redisFull, redisNearlyFull}, find: findLowMemory}

func findLowMemory(ctx context.Context, st *store.Store) (found []wire.Alarm, _ error) {
	primaries, err := redisenv.ReadMemory(ctx, (*engine.Engine)(st).Client())
	for _, memory := range primaries {
		if !memory.IsLow() {
			continue
		}
		alarm := wire.Alarm{Name: redisNearlyFull, Subject: memory.Node, Message: memory.Finding().String()}
		if memory.IsFull() {
			alarm.Name = redisFull
			alarm.Critical = true
		}
		found = append(found, alarm)
	}
	return found, err
}
