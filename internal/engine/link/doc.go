// Package link takes batches to Redis and brings their replies back. It is the engine's lowest layer, and
// knows nothing of the callers.
//
// It guarantees that:
//   - The batches of a [Trip] go in order, on one connection, to the primary that has their scope.
//   - Every attempt ends in a bounded time, whatever the client's own settings, and go-redis never resends one.
//   - A resent batch has the number that it first had, so Redis runs it at most once.
//   - A batch ends with a reply or a [Failure], and says whether it may have run unheard.
//   - On an acknowledged trip, a reply counts only if the replicas have what it rests on.
//   - A scope that is refused as being in an earlier format has one [Migration] at a time in the process.
package link
