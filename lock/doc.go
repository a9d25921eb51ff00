// Package lock is a distributed lock that is fair, reentrant, multi-key and fenced.
//
//   - Keys are taken in bytewise order, so two sets of keys never deadlock.
//   - Each key is granted in arrival order, and a release hands it straight to the next waiter.
//   - Acquiring with a lease's context re-enters the keys that it holds, and may add
//     keys that sort after them. Anything else fails at once with [ErrOrder].
//   - Leases that re-enter a key side by side exclude each other by their modes.
//     The one that does not fit gets [ErrOrder].
//   - A key is held exclusively, by readers, or as permits: see [Request]. Nobody passes a writer or a large weight.
//   - Every grant of a key has a higher fencing token than the last.
//
// What each failure does:
//   - A holder dies: its keys are free within its TTL.
//   - Waiters die: they all lapse after 2.5 s. One whose host falls silent just
//     before its turn can count as a dead holder, for at most 10 s.
//   - Redis is out of reach for up to 30 s: waiters keep their order. An acquire
//     whose context has a deadline waits for Redis until then.
//   - A holder cannot renew: its context ends with [ErrLost] before anyone else is granted the key.
//   - A holder's process is paused, Redis's clock jumps, or Redis loses writes: two holders
//     can overlap. Have the guarded resource record the token when it is read, and refuse a lower one.
package lock
