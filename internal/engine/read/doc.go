// Package read runs the steps that change nothing, outside any batch, and the long polls that repeat them.
//
// It guarantees that:
//   - A read starts after it was asked for, even if it is shared with like ones. So none is stale.
//   - A reader that gives up fails nobody else, and a read that fails is never of unknown outcome.
//   - Only a few reads are with a node at once, so they leave it time and connections for the batches.
//   - A long poll answers only with a read of its own. Pollers share the reads that tell them when to make it,
//     and hold no connection in between.
package read
