package importfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
)

// inMemoryBytes is the size past which a spool is kept on disk.
const inMemoryBytes = 1 << 20

// spool is written once, and then read anywhere.
type spool struct {
	memory []byte
	disk   *os.File
	buffer *bufio.Writer // of disk
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if s.size <= inMemoryBytes {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.disk == nil {
		disk, err := os.CreateTemp("", "firstcome-import")
		if err != nil {
			return 0, err
		}
		// Where an open file can be removed, not even a crash leaves codes on disk.
		_ = os.Remove(disk.Name())
		s.disk = disk
		s.buffer = bufio.NewWriterSize(disk, 64<<10)
		_, _ = s.buffer.Write(s.memory) // an error stays in the buffer
		s.memory = nil
	}
	return s.buffer.Write(p)
}

// finish ends the writing.
func (s *spool) finish() (*io.SectionReader, error) {
	if s.disk == nil {
		return io.NewSectionReader(bytes.NewReader(s.memory), 0, s.size), nil
	}
	return io.NewSectionReader(s.disk, 0, s.size), s.buffer.Flush()
}

func (s *spool) close() error {
	if s.disk == nil {
		return nil
	}
	return errors.Join(s.disk.Close(), os.Remove(s.disk.Name()))
}
