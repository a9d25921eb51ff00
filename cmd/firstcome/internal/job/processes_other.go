//go:build unix && !linux

package job

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// adoptOrphans cannot here, so a descendant that leaves its group and loses its parent is not found.
func adoptOrphans() {}

func runningProgram() (string, error) { return os.Executable() }

func processes() (all []process) {
	ps := exec.Command("/bin/ps", "-ax", "-o", "pid=,ppid=,pgid=,stat=")
	output, _ := ps.Output() // the reaper may collect it first, which is an error after the output
	for line := range strings.Lines(string(output)) {
		var p process
		var state string
		_, err := fmt.Sscan(line, &p.id, &p.parent, &p.group, &state)
		if err == nil && state[0] != 'Z' && p.id != ps.Process.Pid {
			all = append(all, p)
		}
	}
	return all
}
