package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/store"
)

const (
	alarmsPath = "/v1/alarms"
	// Alarms are checked every alarmPeriod, and for those who ask unless the last check is younger than alarmsFreshFor.
	alarmPeriod    = 5 * time.Second
	alarmsFreshFor = time.Second
	alarmTimeout   = 2 * time.Second
)

// alarmSource finds conditions of Redis that an operator must see.
type alarmSource struct {
	// names lists every name that find can give, so that the metric has each from the start.
	names []string
	// find returns the alarms that are raised now. With an error, its earlier ones stay raised too.
	find func(context.Context, *store.Store) ([]wire.Alarm, error)
}

// alarmSources is the one list to add to. The log, the metric, GET /v1/alarms and the console all follow from it.
func alarmSources(st *store.Store) []alarmSource {
	return []alarmSource{memoryAlarms, primaryAlarms, newLossAlarms(st)}
}

// alarms keeps what the sources last found, and logs each change.
type alarms struct {
	store      *store.Store
	sources    []alarmSource
	log        *slog.Logger
	raised     atomic.Pointer[[]wire.Alarm]
	checking   sync.Mutex
	checkedAt  time.Time // guarded by checking
	isOutdated atomic.Bool
}

func newAlarms(st *store.Store, log *slog.Logger) *alarms {
	a := &alarms{store: st, sources: alarmSources(st), log: log}
	a.raised.Store(&[]wire.Alarm{})
	return a
}

// watch has alarms logged while nobody asks for them, until ctx ends.
func (a *alarms) watch(ctx context.Context) {
	for backoff.Sleep(ctx, alarmPeriod) {
		a.current(ctx)
	}
}

// outdate has the next caller check again, as an admin has just cured something.
func (a *alarms) outdate() { a.isOutdated.Store(true) }

// current does not wait for another caller's check, so a Redis that hangs holds up one caller at most.
func (a *alarms) current(ctx context.Context) []wire.Alarm {
	if !a.checking.TryLock() {
		return *a.raised.Load()
	}
	defer a.checking.Unlock()
	earlier := *a.raised.Load()
	if !a.isOutdated.Swap(false) && time.Since(a.checkedAt) < alarmsFreshFor {
		return earlier
	}
	raised := a.check(ctx, earlier)
	a.logChanges(earlier, raised)
	a.raised.Store(&raised)
	a.checkedAt = time.Now()
	return raised
}

func (a *alarms) check(ctx context.Context, earlier []wire.Alarm) []wire.Alarm {
	ctx, cancel := context.WithTimeout(telemetry.Mute(ctx), alarmTimeout)
	defer cancel()
	raised := []wire.Alarm{}
	for _, source := range a.sources {
		found, err := source.find(ctx, a.store)
		for _, alarm := range earlier {
			if err != nil && slices.Contains(source.names, alarm.Name) && !hasAlarm(found, alarm) {
				found = append(found, alarm)
			}
		}
		raised = append(raised, found...)
	}
	slices.SortFunc(raised, func(a, b wire.Alarm) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Subject, b.Subject))
	})
	return raised
}

// hasAlarm ignores the message, whose figures change.
func hasAlarm(list []wire.Alarm, alarm wire.Alarm) bool {
	return slices.ContainsFunc(list, func(other wire.Alarm) bool {
		return other.Name == alarm.Name && other.Subject == alarm.Subject
	})
}

func (a *alarms) logChanges(earlier, raised []wire.Alarm) {
	for _, alarm := range earlier {
		if !hasAlarm(raised, alarm) {
			a.log.Info("an alarm has ended", "alarm", alarm.Name, "subject", alarm.Subject)
		}
	}
	for _, alarm := range raised {
		switch {
		case hasAlarm(earlier, alarm):
		case alarm.Critical:
			a.log.Error(alarm.Message, "alarm", alarm.Name)
		default:
			a.log.Warn(alarm.Message, "alarm", alarm.Name)
		}
	}
}

// counts returns how many alarms of each name are raised, with 0 for the rest.
func (a *alarms) counts(ctx context.Context) map[string]int64 {
	counts := map[string]int64{}
	for _, source := range a.sources {
		for _, name := range source.names {
			counts[name] = 0
		}
	}
	for _, alarm := range a.current(ctx) {
		counts[alarm.Name]++
	}
	return counts
}

func listAlarms(x *exchange) error {
	return reply(x, http.StatusOK, wire.Alarms{Items: x.server.alarms.current(x)}, nil)
}
