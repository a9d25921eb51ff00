// Package line keeps the places of the calls that wait for a lock, a campaign or a ticket.
//
// It guarantees that:
//   - One heartbeat keeps all of a process's places in a scope, and never queues behind calls.
//   - A message to a waiter only saves time. If it is lost, the next heartbeat brings it.
//   - A waiter sends no step of its own until it is woken, unless it wants its position or shares its key.
//   - The heartbeat finds the places, wake-ups and departures that a failover or a restart has lost, and repairs them.
//   - A wait that ends leaves its line, and is [fault.Busy] only if nothing was granted.
//   - A place or a grant that its caller may not have heard of is given back.
//   - A process's waiters are bounded. One too many is [fault.Overloaded], unless it need not wait.
package line
