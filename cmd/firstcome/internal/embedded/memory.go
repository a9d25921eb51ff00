//go:build unix

package embedded

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// StartInMemory runs an in-process engine, which is slow and keeps nothing.
func StartInMemory() (*Redis, error) {
	engine := miniredis.NewMiniRedis()
	// It can only listen on TCP, where other users of the machine could reach it.
	password := rand.Text()
	engine.RequireAuth(password)
	if err := engine.StartAddr("127.0.0.1:0"); err != nil {
		return nil, err
	}
	var clock sync.WaitGroup
	stopped := make(chan struct{})
	clock.Go(func() {
		// Its TTLs stand still unless driven.
		const tick = time.Second
		for ticks := time.Tick(tick); ; {
			select {
			case <-ticks:
				engine.FastForward(tick)
			case <-stopped:
				return
			}
		}
	})
	return &Redis{URL: "redis://:" + password + "@" + engine.Addr(), stop: func() error {
		close(stopped)
		clock.Wait()
		engine.Close()
		return nil
	}}, nil
}
