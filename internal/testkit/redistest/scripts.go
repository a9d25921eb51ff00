package redistest

import (
	"bufio"
	"net"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// ScriptWork is what scripts asked of Redis, as MONITOR shows it.
type ScriptWork struct {
	// Scripts counts those that ran a command.
	Scripts int
	// MostFields is the most hash fields that one script read.
	MostFields int
	// MostBytes is about the most that one script wrote to hashes.
	MostBytes int
}

// WorkOf returns the work of the scripts that run during a scenario.
func (s *Server) WorkOf(scenario func()) ScriptWork {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.Addr())
	require.NoError(s.t, err)
	defer func() { _ = conn.Close() }()
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	_, err = conn.Write([]byte("MONITOR\r\n"))
	require.NoError(s.t, err)
	lines := bufio.NewReader(conn)
	_, err = lines.ReadString('\n')
	require.NoError(s.t, err)

	// Redis keeps the lines until they are read.
	scenario()
	const end = "the scenario has ended"
	s.Do("echo", end)
	var work ScriptWork
	var script scriptTally
	for {
		line, err := lines.ReadString('\n')
		require.NoError(s.t, err)
		if _, command, inScript := strings.Cut(line, " lua] "); inScript {
			script.add(command)
			continue
		}
		work.add(script)
		script = scriptTally{}
		if strings.Contains(line, end) {
			return work
		}
	}
}

func (w *ScriptWork) add(script scriptTally) {
	if script.commands > 0 {
		w.Scripts++
	}
	w.MostFields = max(w.MostFields, script.fields)
	w.MostBytes = max(w.MostBytes, script.bytes)
}

type scriptTally struct{ commands, fields, bytes int }

func (t *scriptTally) add(command string) {
	t.commands++
	name, _, _ := strings.Cut(command, " ")
	switch name {
	case `"HGET"`, `"HMGET"`:
		t.fields += strings.Count(command, `" "`) - 1
	case `"HSET"`:
		t.bytes += len(command)
	}
}
