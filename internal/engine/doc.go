// Package engine runs firstcome's scripts, and keeps the places of the calls that wait.
//
// It is the only way into these packages, each of which imports only those below it:
//
//	rewind                checking idle scopes for lost writes
//	agenda, line, read    ticks; waiting in a line; reads and long polls
//	batch                 the order of writes, and what becomes of them in an outage
//	link                  one round trip to Redis, and its resends
//	primary               each primary's epoch, settings and replicas
//
// It guarantees that:
//   - The arrivals that one process sends to a scope run in the order in which they were sent. Urgent steps
//     go ahead of them, and so do the steps of those who already have a place.
//   - A step takes effect at most once, however often its batch reaches Redis, and however late.
//   - No outcome is reported until the replicas have what it rests on.
//   - A lone step is sent at once. Steps that arrive meanwhile form later batches, of which several can be on
//     their way. Redis runs those in order, whatever connection each comes on.
//   - A read starts after it was asked for, even if it is shared with like ones.
//   - One heartbeat keeps all of a process's places in a scope.
//
// What each failure does:
//   - Redis refuses a batch or cannot be reached: [fault.Unavailable], and nothing was done. The arrivals queued
//     behind that batch get the same error at once. Calls that would wait anyway, and have a deadline, wait for Redis.
//   - A batch may have run, and no resend brings its reply: [fault.OutcomeUnknown].
//   - The scope is in an earlier format: its migration starts, and calls wait for that as for Redis. One that
//     stops waiting gets [fault.Unavailable]. If the migration cannot be done, they all get its error.
//   - Redis has restarted or failed over, or too few replicas acknowledge: calls wait for some seconds, unsent.
//   - Redis has lost a write that this process was told of: its scope stops, and calls get [fault.Rewound].
//   - A step raises an error in Lua: [fault.Internal] for that step alone, which changed nothing.
//   - Too many calls are queued or waiting: [fault.Overloaded] for an arrival.
//   - A message to a waiter is lost: the next heartbeat brings it.
package engine
