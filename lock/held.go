package lock

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// releasesAtOnce fills several batches.
const releasesAtOnce = 1024

// leaseSet has a Locker's leases, from their grant until their release.
type leaseSet struct {
	mu     sync.Mutex
	leases map[*Lease]struct{}
	// sweepAt is the size at which the lost leases that nobody has released are next dropped.
	sweepAt int
}

func (s *leaseSet) add(l *Lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leases == nil {
		s.leases = map[*Lease]struct{}{}
	}
	if len(s.leases) >= s.sweepAt {
		maps.DeleteFunc(s.leases, func(other *Lease, _ struct{}) bool { return other.Context().Err() != nil })
		s.sweepAt = 2*len(s.leases) + releasesAtOnce
	}
	s.leases[l] = struct{}{}
}

func (s *leaseSet) remove(l *Lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.leases, l)
}

func (s *leaseSet) all() []*Lease {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.leases))
}

// ReleaseAll releases every [Lease] of this Locker, so that a program which is shutting down leaves nobody
// waiting for a TTL. Call it once the work under them has stopped, and before closing the store. It does not
// end waits or holds. A lease that was already lost is no error, and after any other the rest are left to lapse.
func (l *Locker) ReleaseAll(ctx context.Context) (err error) {
	ctx, span := l.trace(ctx, "lock.ReleaseAll")
	defer span.End(&err)
	leases := l.held.all()
	// Every context ends first, so that no work is left running under an inner lease while its outer keys pass on.
	for _, held := range leases {
		_ = held.node.End(ErrReleased)
	}
	releases, failed := errgroup.WithContext(context.WithoutCancel(ctx))
	releases.SetLimit(releasesAtOnce)
	for _, held := range leases {
		if failed.Err() != nil {
			break
		}
		releases.Go(func() error {
			if err := held.release(ctx); !errors.Is(err, ErrLost) {
				return err
			}
			return nil
		})
	}
	return releases.Wait()
}
