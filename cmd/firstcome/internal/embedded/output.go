//go:build unix

package embedded

import (
	"bytes"
	"os"
)

// tailBytes holds Redis's last dozen lines or so.
const tailBytes = 2000

// output receives what one run of Redis prints. It keeps the end in memory,
// because a full disk, which is what Redis may be saying, keeps it from the file.
type output struct {
	file *os.File // nil if it could not be made
	tail []byte
}

func (o *output) Write(text []byte) (int, error) {
	_, _ = o.file.Write(text)
	o.tail = append(o.tail, text...)
	o.tail = o.tail[max(len(o.tail)-tailBytes, 0):]
	return len(text), nil
}

// lastWords may be called once Redis has exited.
func (o *output) lastWords() string { return string(bytes.TrimSpace(o.tail)) }
