//go:build unix

// Package job runs a command so that none of its processes outlives the lock that it runs under.
//
// There are two processes above the command:
//
//	front    what the caller started. It stays in the caller's process group, and passes on signals and the status.
//	keeper   the same program again, in a process group of its own. It holds the lock and runs the command.
//
// So nothing that a shell or a terminal does to the caller's job, such as Ctrl-Z, stops the renewals. If either
// of the two is killed, the other stops the command. On Linux both adopt orphans, so no descendant can slip away.
//
// If both are killed, a shell called the guard stops it. The command's process begins as this program once more,
// a starter, which names itself to the guard and then becomes the command.
package job
