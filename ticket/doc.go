// Package ticket numbers work T1, T2, T3 across machines, and hands it out oldest first.
//
// A number and its record are one write, so there are no gaps or duplicates,
// and number order is creation order. A claim takes a queue's lowest-numbered
// waiting ticket for a limited time.
//
// [Issuer.Work] is a whole worker. Delays, a backoff and groups hold tickets back
// without costing a claim anything.
//
// What each failure does:
//   - After store.ErrOutcomeUnknown, send the request again with the same
//     idempotency key or fingerprint: the ticket is made once.
//   - A worker dies: its ticket returns to its own place when the claim lapses,
//     until its attempts are spent. No scheduler is needed.
//   - A worker outlives its claim: it gets [ErrLost], and the ticket may have
//     been worked twice. Only one worker ever completes it.
//   - Redis comes back empty: calls give store.ErrNotFound, never T1 again.
package ticket
