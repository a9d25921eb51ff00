package integration

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// snapshot is a copy of a local node's append-only files.
type snapshot struct {
	node           *redistest.Server
	original, copy string
}

func (h *history) takeSnapshot(node *redistest.Server) snapshot {
	s := snapshot{node: node, original: filepath.Join(directoryOf(node), "appendonlydir"), copy: h.t.TempDir()}
	node.Signal(syscall.SIGSTOP)
	defer node.Signal(syscall.SIGCONT)
	check(os.CopyFS(s.copy, os.DirFS(s.original)))
	return s
}

func (s snapshot) restore() {
	check(os.RemoveAll(s.original))
	check(os.CopyFS(s.original, os.DirFS(s.copy)))
	s.node.Restart()
}

// returnWithStaleSnapshot has every primary come back with an older copy of its files, while the historians live on.
func returnWithStaleSnapshot(h *history) {
	lost := loss{from: now()}
	primaries := slices.DeleteFunc(slices.Clone(h.nodes), func(n *redistest.Server) bool { return !isPrimary(n) })
	var snapshots []snapshot
	for _, primary := range primaries {
		snapshots = append(snapshots, h.takeSnapshot(primary))
	}
	lost.copied = now()
	// A historian holds a key too briefly for its lease to be the one that is lost.
	holder := librariesOn(redistest.Open(h.t, h.url, h.config), time.Hour)
	lease, err := holder.locks.Acquire(h.t.Context(), "long")
	require.NoError(h.t, err)
	h.awaitProgress()

	// The replicas go first and return last, or one would be promoted and nothing would be lost.
	replicas := h.nodesBut(primaries...)
	for _, node := range slices.Concat(replicas, primaries) {
		node.Kill()
	}
	lost.to = now()
	h.excuses.loss = lost
	h.auditor.end() // from here on an audit has a loss to report
	for _, s := range snapshots {
		s.restore()
	}
	h.startAgain(replicas...)
	h.settle()
	h.awaitStop()
	h.expectNoSecondHolder(lease, "long")
}

func (h *history) expectNoSecondHolder(lease *lock.Lease, key string) {
	ctx, rival := h.t.Context(), h.library().locks
	err := persist(func() error {
		_, err := rival.TryAcquire(ctx, key)
		return err
	})
	assert.ErrorIs(h.t, err, lock.ErrBusy, "the key of a lease that Redis had lost")
	assert.NoError(h.t, persist(func() error { return lease.Release(ctx) }))
}
