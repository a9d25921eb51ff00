//go:build unix

// Package inprocess is the engine for a machine with no Redis: miniredis, with a journal that Redis can open later.
//
// Commands take turns. Whatever is sent to a client, be it a write's reply, a read's or a published message, is held
// back until every turn that had begun by then is on disk. Turns that end during a sync share the next one.
//
//   - After a crash, the journal has every write that was reported, and all or none of each script's.
//   - If the disk fails or fills, the engine drops its connections and its memory, and starts again from the journal.
//   - A write that the journal could not repeat exactly is refused, and changes nothing.
//   - The journal is compacted in the background, and is whole at every point of that.
package inprocess
