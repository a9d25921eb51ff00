// Package primary watches the primaries that a process writes to. It says which epoch each is in, how many replicas
// must acknowledge its writes, and when a write must not be sent at all.
//
// It guarantees that:
//   - A write waits for every replica that has ever acknowledged one. The count is in Redis, so all processes share it.
//   - The count falls only while the Sentinels or the Cluster vouch for the primary, and only for a replica that a
//     failover would not choose. With nobody to ask, it falls after [fallAfter].
//   - It stays for [successorPatience] if a missing replica says that it has been promoted.
//   - For coupons and tickets it never falls from 1 to 0, except by [Primaries.ForgetReplicas].
//   - After a restart or a failover, new work waits for [Grace]. The processes that saw earlier writes go first.
//   - A primary that evicts takes no write, and one that would lose writes in a crash takes only those of locks.
//
// A [Status] can be half a second old. Every batch carries its epoch, and the script refuses it in any other.
package primary
