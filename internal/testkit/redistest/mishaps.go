package redistest

import (
	"context"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Snapshot copies a local server's files. goBack kills the server, and starts it again on the copy.
func (s *Server) Snapshot() (goBack func()) {
	s.t.Helper()
	dir, copied := s.dir(), s.t.TempDir()
	require.NoError(s.t, os.CopyFS(copied, os.DirFS(dir)))
	return func() {
		s.t.Helper()
		s.Kill()
		entries, err := os.ReadDir(dir)
		require.NoError(s.t, err)
		for _, entry := range entries {
			require.NoError(s.t, os.RemoveAll(dir+"/"+entry.Name()))
		}
		require.NoError(s.t, os.CopyFS(dir, os.DirFS(copied)))
		s.Restart()
	}
}

func (s *Server) dir() string { return s.Client.ConfigGet(context.Background(), "dir").Val()["dir"] }

// AddReplicas starts durable replicas of a server, and waits until all that it has acknowledge a write.
func (s *Server) AddReplicas(t testing.TB, count int) (replicas []*Server) {
	t.Helper()
	s.Do("config", "set", "repl-diskless-sync-delay", 0)
	before, _ := strconv.Atoi(s.Info("Replication", "connected_slaves"))
	for range count {
		replicas = append(replicas, StartDurable(t, "--replicaof", "127.0.0.1", strconv.Itoa(s.Port)))
	}
	Eventually(t, "the replicas", func() bool { return s.HasAcks(before + count) })
	return replicas
}

// HasAcks reports whether so many replicas confirm a write, which can be a second after they show as online.
func (s *Server) HasAcks(count int) bool {
	ctx, pipe := context.Background(), s.Client.Pipeline()
	pipe.Publish(ctx, "probe", "") // is replicated, and leaves no key
	acks := pipe.Do(ctx, "wait", count, 100)
	_, _ = pipe.Exec(ctx) // a failure leaves no count
	got, err := acks.Int()
	return err == nil && got >= count
}
