// Package engine runs firstcome's scripts.
//
// It guarantees that:
//   - The steps that one process sends to a scope run in the order in which they were sent.
//   - A step takes effect at most once, however often its batch reaches Redis, and however late.
//   - With replica acks on, no outcome is reported until the replicas have what it rests on.
//   - A lone step is sent at once. Steps that arrive while a batch is with Redis form the next batch.
//
// What each failure does:
//   - Redis refuses a batch or cannot be reached: [fault.Unavailable], and nothing was done.
//     The steps queued behind that batch get the same error at once, unless they are urgent.
//   - A batch may have run, and no resend brings its reply: [fault.OutcomeUnknown].
//   - A step raises an error in Lua: [fault.Internal] for that step alone, which changed nothing.
//   - Too many steps are queued: [fault.Overloaded], unless the step is urgent.
//   - A message to a waiter is lost: the waiter finds out when it next polls.
package engine
