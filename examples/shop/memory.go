package main

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// startMemoryRedis runs a stand-in for Redis in this process, so that the demo needs nothing installed.
func startMemoryRedis() (url string, stop func(), err error) {
	engine := miniredis.NewMiniRedis()
	// It can only listen on TCP, where other users of the machine could reach it.
	password := rand.Text()
	engine.RequireAuth(password)
	if err := engine.StartAddr("127.0.0.1:0"); err != nil {
		return "", nil, err
	}

	stopped := make(chan struct{})
	var clock sync.WaitGroup
	clock.Go(func() { expireKeys(engine, stopped) })
	stop = func() {
		close(stopped)
		clock.Wait()
		engine.Close()
	}
	return "redis://:" + password + "@" + engine.Addr(), stop, nil
}

// expireKeys drives miniredis's TTLs, which otherwise stand still.
func expireKeys(engine *miniredis.Miniredis, stopped <-chan struct{}) {
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-ticks:
			engine.FastForward(time.Second)
		case <-stopped:
			return
		}
	}
}
