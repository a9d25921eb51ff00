package redistest

import "go.uber.org/goleak"

// DriverGoroutines excuses go-redis's redial loop, which sleeps for up to a
// second after its client is closed.
var DriverGoroutines = []goleak.Option{
	goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"),
}
