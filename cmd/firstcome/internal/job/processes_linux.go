package job

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant whose own has exited.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// runningProgram gives this very build, even if an upgrade has replaced or deleted its file during a long wait.
func runningProgram() (string, error) { return "/proc/self/exe", nil }

func processes() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The name comes before these, in brackets, and may have anything in it.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		const state, parent, group, threads = 0, 1, 2, 17
		// A process whose first thread has exited shows as a zombie while its others run on.
		if len(fields) <= threads || fields[state][0] == 'Z' && string(fields[threads]) == "1" {
			continue
		}
		p := process{id: id}
		p.parent, _ = strconv.Atoi(string(fields[parent]))
		p.group, _ = strconv.Atoi(string(fields[group]))
		all = append(all, p)
	}
	return all
}
