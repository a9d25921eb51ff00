// Package agenda has a server settle what falls due in a scope, without waiting for that scope's next call.
//
// The agenda is a sorted set that scores scopes by when a server should next tick them. A script cannot
// write it, as it is in another Cluster slot. So each process lists the scopes that it uses, and a tick
// takes a scope off once nothing in it can fall due.
//
// It guarantees that:
//   - Every call is followed by a listing of its scope, also when the engine closes, and no call waits for that.
//   - A server that takes a scope has it to itself for a few seconds. If the server dies, the scope is due again.
//   - A lost entry only leaves the work to the next call.
package agenda
