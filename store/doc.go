// Package store is the handle on Redis that the lock, coupon and ticket packages share.
//
// Concurrent calls through one Store share script calls, and a lone call is
// sent at once. A call that Redis receives twice, or late, takes effect at most
// once. Make one Store for a process.
//
// A failed call reports one of two things. [ErrOutcomeUnknown] means that it
// may have taken effect; a retry with the same idempotency key settles it. Any
// other error means that it did not.
//
// A call that may wait in a line, and has a deadline, also waits until then for a Redis
// that is out of reach. Other calls fail within seconds.
//
// Redis replicates asynchronously, so a failover can lose acknowledged writes
// unless [Config.Replicas] is set.
package store
