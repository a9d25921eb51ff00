//go:build unix

package aof

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// readBytes is also the longest line, which is far more than the 1,024 bytes that Redis allows a comment.
	readBytes = 64 << 10
	// sectorBytes is the least that a disk writes at once, and so the least that a power cut leaves unwritten.
	sectorBytes = 512
	// searchBytes is how far past a cut command the end of a transaction is looked for. No script writes that much.
	searchBytes = 32 << 20
)

var (
	errUnfinished = errors.New("it ends in the middle of a write")
	errMalformed  = errors.New("what is there is not a command")
	errChecksum   = errors.New("a checksum is wrong")
	errOverrun    = errors.New("a length runs over later writes")
)

// scanner walks through frames and bare commands.
type scanner struct {
	source io.ReaderAt
	size   int64
	in     *bufio.Reader
	long   []byte // holds text that does not fit in the reader's buffer
	// visit gets every command but MULTI and EXEC. It is nil when the file is only being checked.
	visit func(args []string) error
	at    int64
	// whole is where the last frame, transaction or lone command ended.
	whole         int64
	inTransaction bool
}

func newScanner(source io.ReaderAt, size int64, visit func([]string) error) *scanner {
	in := bufio.NewReaderSize(io.NewSectionReader(source, 0, size), int(min(size+1, readBytes)))
	return &scanner{source: source, size: size, in: in, visit: visit}
}

func (s *scanner) run(ctx context.Context) error {
	for s.at < s.size {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := s.next(ctx); err != nil {
			return err
		}
		if !s.inTransaction {
			s.whole = s.at
		}
	}
	if s.inTransaction {
		return errUnfinished
	}
	return nil
}

func (s *scanner) next(ctx context.Context) error {
	first, err := s.in.Peek(1)
	if err != nil {
		return err
	}
	if first[0] == '#' {
		return s.comment(ctx)
	}
	if first[0] != '*' {
		return errMalformed
	}
	err = s.command()
	if errors.Is(err, errUnfinished) {
		return s.judgeCutCommand()
	}
	return err
}

// comment reads a line that Redis skips, and the rest of the frame if it is a header.
func (s *scanner) comment(ctx context.Context) error {
	line, err := s.line()
	if err != nil || !strings.HasPrefix(line, frameTag) {
		return err
	}
	h, intact := parseHeader(line)
	if !intact {
		return errChecksum
	}
	if s.inTransaction {
		return errMalformed
	}
	body, err := s.bytes(h.length)
	if err != nil {
		return err
	}
	if crc32.Checksum(body, castagnoli) != h.sum {
		// A power cut can store the end of the last write, and not a sector before it.
		if s.at == s.size && bytes.Contains(body, make([]byte, sectorBytes)) {
			return errUnfinished
		}
		return errChecksum
	}
	if s.visit == nil {
		return nil
	}
	return newScanner(bytes.NewReader(body), h.length, s.visit).run(ctx)
}

func (s *scanner) command() error {
	count, err := s.count('*')
	if err != nil {
		return err
	}
	args := make([]string, 0, min(count, readBytes)) // the count may be damaged
	for range count {
		arg, err := s.argument()
		if err != nil {
			return err
		}
		args = append(args, arg)
	}
	if len(args) == 0 {
		return errMalformed
	}
	args[0] = strings.ToUpper(args[0])
	switch {
	case args[0] == "MULTI" && s.inTransaction:
		return errMalformed
	case args[0] == "MULTI", args[0] == "EXEC":
		s.inTransaction = args[0] == "MULTI"
	case s.visit != nil:
		return s.visit(args)
	}
	return nil
}

func (s *scanner) argument() (string, error) {
	length, err := s.count('$')
	if err != nil {
		return "", err
	}
	text, err := s.bytes(length + int64(len("\r\n")))
	if err != nil {
		return "", err
	}
	text, ended := bytes.CutSuffix(text, []byte("\r\n"))
	if !ended {
		return "", errMalformed
	}
	return string(text), nil
}

// count reads a line such as "$5".
func (s *scanner) count(kind byte) (int64, error) {
	line, err := s.line()
	if err != nil {
		return 0, err
	}
	count, err := strconv.ParseUint(strings.TrimSuffix(line[1:], "\r\n"), 10, 32)
	if err != nil || line[0] != kind {
		return 0, errMalformed
	}
	return int64(count), nil
}

func (s *scanner) line() (string, error) {
	line, err := s.in.ReadSlice('\n')
	s.at += int64(len(line))
	switch {
	case errors.Is(err, io.EOF):
		return "", errUnfinished
	case errors.Is(err, bufio.ErrBufferFull):
		return "", errMalformed
	}
	return string(line), err
}

// bytes returns text that lasts until the next read.
func (s *scanner) bytes(length int64) ([]byte, error) {
	if length > s.size-s.at {
		return nil, errUnfinished
	}
	s.at += length
	if length <= int64(s.in.Size()) {
		text, err := s.in.Peek(int(length))
		_, _ = s.in.Discard(len(text)) // which it has
		return text, err
	}
	s.long = slices.Grow(s.long[:0], int(length))[:length]
	_, err := io.ReadFull(s.in, s.long)
	return s.long, err
}

// judgeCutCommand tells an unfinished write of Redis's, which has no checksum, from a damaged length
// that only seems to reach the end of the file. After the damage, some transaction ends.
func (s *scanner) judgeCutCommand() error {
	rest, err := io.ReadAll(io.NewSectionReader(s.source, s.whole, min(s.size-s.whole, searchBytes)))
	if err != nil {
		return err
	}
	if bytes.Contains(rest, []byte("\r\n"+exec)) {
		return errOverrun
	}
	return errUnfinished
}
