package bench

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// startEtcd runs one member. It syncs every write, which the Redis beside it does not.
func startEtcd(b *testing.B) string {
	clients := "http://" + redistest.Loopback(redistest.FreePort(b))
	peers := "http://" + redistest.Loopback(redistest.FreePort(b))
	etcd := apitest.Start(b, apitest.Command(nil, "etcd", "--data-dir", b.TempDir(),
		"--listen-client-urls", clients, "--advertise-client-urls", clients,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers))
	etcd.Await("ready to serve client requests")
	return clients
}

// etcdLock keeps a session for each contender, as callers that share one do not exclude each other.
func etcdLock(b *testing.B, url string) (acquire, func()) {
	client, err := etcd.New(etcd.Config{Endpoints: []string{url}, Logger: zap.NewNop()})
	require.NoError(b, err)
	idle := make(chan *concurrency.Session, 1024)
	return func(ctx context.Context, key string) (_ func() error, err error) {
		var session *concurrency.Session
		select {
		case session = <-idle:
		default:
			if session, err = concurrency.NewSession(client); err != nil {
				return nil, err
			}
		}
		mutex := concurrency.NewMutex(session, key)
		if err := mutex.Lock(ctx); err != nil {
			_ = session.Close() // which also removes a key whose write outlived the deadline
			return nil, err
		}
		return func() error {
			defer func() { idle <- session }()
			return mutex.Unlock(background)
		}, nil
	}, func() { _ = client.Close() }
}
