package redistest

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// NewRelay returns the URL of a relay to a loopback address, which adds a delay to every round trip
// until the test ends. Like a long cable, it carries any number of packets at once.
func NewRelay(t testing.TB, target string, roundTrip time.Duration) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	group.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			group.Go(func() { relay(t.Context(), client, target, roundTrip) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		group.Wait()
	})
	return "redis://" + listener.Addr().String()
}

// relay puts the whole delay on what Redis sends, as one sleep is more exact than two. A published
// message is therefore late by a round trip, where on a real link it would be late by half of one.
func relay(ctx context.Context, client net.Conn, target string, delay time.Duration) {
	server, err := net.Dial("tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	closeBoth := func() {
		_ = client.Close()
		_ = server.Close()
	}
	defer context.AfterFunc(ctx, closeBoth)()
	var group sync.WaitGroup
	group.Go(func() { copyLate(server, client, 0, closeBoth) })
	copyLate(client, server, delay, closeBoth)
	group.Wait()
}

type packet struct {
	data []byte
	due  time.Time
}

func copyLate(to, from net.Conn, delay time.Duration, closeBoth func()) {
	defer closeBoth()
	timer, err := newSleeper()
	if err != nil {
		return
	}
	defer timer.close()
	packets := make(chan packet, 1024)
	go func() {
		defer close(packets)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			packets <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
		}
	}()
	for p := range packets {
		if timer.sleep(time.Until(p.due)) != nil {
			closeBoth()
		}
		if _, err := to.Write(p.data); err != nil {
			closeBoth()
		}
	}
}
