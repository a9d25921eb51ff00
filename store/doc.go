// Package store is the handle on Redis that the lock, coupon and ticket packages share.
//
// Concurrent calls through one Store share script calls, and a lone call is
// sent at once. A call that Redis receives twice, or late, takes effect at most
// once. Make one Store for a process.
//
// [ErrOutcomeUnknown] means that a call may have taken effect; a retry with the
// same idempotency key settles it. Test for it first, as it can wrap a context's
// error or [ErrUnavailable]. After any other error, a call that makes a single
// change has not made it, though an earlier attempt may have. Three kinds of call
// can fail and still have an effect:
//   - Work in several steps, such as an import or a purge, keeps the steps that it finished.
//   - A call that runs your function, such as Do or IssueWith, can fail after the function has run.
//   - Releasing a lease always stops its renewal, so its keys are freed later.
//
// A call that may wait in a line, and has a deadline, also waits until then for a Redis
// that is out of reach. Other calls fail within seconds.
//
// With no setting, a crash or a failover loses nothing that was acknowledged:
//   - A write waits for every replica of its primary.
//   - Coupons and tickets need a Redis that syncs every write, or else give [ErrNotDurable].
//   - If Redis comes back with less all the same, they stop with [ErrRewound] as soon as a process that saw the
//     lost write reaches it. A loss that no process survives goes unseen.
package store
