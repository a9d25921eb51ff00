package apitest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// maxCollectedBytes bounds what a Collector keeps of each path.
const maxCollectedBytes = 4 << 20

// Collector accepts OTLP exports, over HTTP and over gRPC.
type Collector struct {
	URL string

	mu       sync.Mutex
	received map[string][]byte
}

// NewCollector starts one on loopback.
func NewCollector(t testing.TB) *Collector {
	c := &Collector{received: map[string][]byte{}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(c.accept))
	server.Config.Protocols = &http.Protocols{}
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *Collector) accept(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.mu.Lock()
	if len(c.received[r.URL.Path]) < maxCollectedBytes {
		c.received[r.URL.Path] = append(c.received[r.URL.Path], body...)
	}
	c.mu.Unlock()
	w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
	if r.ProtoMajor == 2 {
		const emptyMessage = "\x00\x00\x00\x00\x00"
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
		_, _ = io.WriteString(w, emptyMessage)
	}
}

// Received returns the bodies sent to a path. Protocol buffers have their texts as they are.
func (c *Collector) Received(path string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.received[path])
}
