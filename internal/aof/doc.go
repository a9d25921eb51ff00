//go:build unix

// Package aof reads and writes Redis's append-only directory: a manifest, and the files of commands that it lists.
//
// Redis writes bare commands. This package writes frames: a transaction, after a comment that gives its length and
// checksum. Redis skips the comment, so either can go on with the other's files.
//
//   - A last write that a crash left unfinished was never acknowledged, and [Repair] cuts it off.
//   - Anything else that does not parse, or fails its checksum, is an error, and the file stays as it is.
//   - A binary snapshot is for Redis alone: [Repair] passes over it, and [Replay] fails with [ErrSnapshot].
package aof
