// Package batch gathers a process's concurrent writes to a scope into batches, and keeps them in order.
//
// It guarantees that:
//   - The calls of one lane run in the order in which they were made. Urgent steps go first, then those
//     of callers who have a place in a line, and then arrivals.
//   - A step takes effect at most once, unless its caller has said that it is safe to run twice.
//   - A lone call is sent at once. Calls that come meanwhile form later batches, of which several can be on
//     their way. Redis runs those in order, whatever connection each comes on.
//   - A call that ends with any error but [fault.OutcomeUnknown] has changed nothing, and never will.
//   - No scope waits for another. Each has a batcher with a mutex of its own.
//
// A call's [OutagePolicy] says what becomes of it while Redis is out of reach, or its scope is paused.
package batch
