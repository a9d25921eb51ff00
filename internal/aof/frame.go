//go:build unix

package aof

import (
	"fmt"
	"hash/crc32"
	"strconv"
)

const (
	frameTag = "#frame "
	multi    = "*1\r\n$5\r\nMULTI\r\n"
	exec     = "*1\r\n$4\r\nEXEC\r\n"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// AppendCommand adds a command to those that will make a frame.
func AppendCommand(commands []byte, args ...string) []byte {
	commands = appendCount(commands, '*', len(args))
	for _, arg := range args {
		commands = appendCount(commands, '$', len(arg))
		commands = append(commands, arg...)
		commands = append(commands, "\r\n"...)
	}
	return commands
}

func appendCount(text []byte, kind byte, count int) []byte {
	text = append(text, kind)
	text = strconv.AppendInt(text, int64(count), 10)
	return append(text, "\r\n"...)
}

// Frame returns the bytes to write so that a later load runs all of these commands, or none.
func Frame(commands []byte) []byte {
	sum := crc32.Checksum([]byte(multi), castagnoli)
	sum = crc32.Update(sum, castagnoli, commands)
	sum = crc32.Update(sum, castagnoli, []byte(exec))
	length := len(multi) + len(commands) + len(exec)
	line := header{length: int64(length), sum: sum}.String()
	frame := make([]byte, 0, len(line)+length)
	frame = append(frame, line...)
	frame = append(frame, multi...)
	frame = append(frame, commands...)
	return append(frame, exec...)
}

// header is the line before a frame's transaction.
type header struct {
	length int64
	sum    uint32
}

// String ends the line with a checksum of its own. Without one, a damaged length could reach past
// the end of the file, and every later write would pass for one unfinished write.
func (h header) String() string {
	fields := fmt.Sprintf("%s%d %08x", frameTag, h.length, h.sum)
	return fmt.Sprintf("%s %08x\r\n", fields, crc32.Checksum([]byte(fields), castagnoli))
}

func parseHeader(line string) (h header, intact bool) {
	_, err := fmt.Sscanf(line, frameTag+"%d %x", &h.length, &h.sum)
	return h, err == nil && h.length >= 0 && h.String() == line
}
