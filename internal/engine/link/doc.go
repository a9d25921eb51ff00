// Package link takes batches to Redis and brings their replies back. It knows nothing of the callers.
//
// It guarantees that:
//   - The batches of a [Trip] go in order, on one connection, to the primary that has their scope.
//   - Every attempt ends in a bounded time, whatever the client's own settings, and go-redis never resends one.
//   - A resent batch has the number that it first had, so Redis runs it at most once.
//   - A batch ends with a reply or a [Failure], and says whether it may have run unheard.
//   - On an acknowledged trip, a reply counts only if the replicas have what it rests on.
//   - A scope that is refused as being in an earlier format has one migration at a time in the process.
//   - No batch of writes is sent to a primary that is unfit for it, and none runs in an epoch that the process
//     has not seen. The first in each epoch carries the process's last position in its scope.
package link
