//go:build unix

package aof

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var quiet = slog.New(slog.DiscardHandler)

// directoryOf makes a directory with an increment for each content, and returns it and the last one's path.
func directoryOf(t *testing.T, contents ...[]byte) (dir, last string) {
	dir = t.TempDir()
	var files []File
	for _, content := range contents {
		files = append(files, Next(files, Increment))
		last = filepath.Join(dir, files[len(files)-1].Name)
		require.NoError(t, os.WriteFile(last, content, 0o600))
	}
	require.NoError(t, WriteManifest(dir, files))
	return dir, last
}

// open repairs a directory, and returns the key of each of its commands.
func open(t *testing.T, dir string) (keys []string, err error) {
	if err := Repair(t.Context(), dir, quiet); err != nil {
		return nil, err
	}
	files, err := ReadManifest(dir)
	require.NoError(t, err)
	err = Replay(t.Context(), dir, files, func(args []string) error {
		keys = append(keys, args[1])
		return nil
	})
	return keys, err
}

func sets(value string, keys ...string) (commands []byte) {
	for _, key := range keys {
		commands = AppendCommand(commands, "SET", key, value)
	}
	return commands
}

func transaction(commands []byte) []byte { return slices.Concat([]byte(multi), commands, []byte(exec)) }

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestAFileThatIsCutAnywhereKeepsItsWholeWritesThroughTwoRestarts(t *testing.T) {
	t.Parallel()
	writes := []struct {
		text []byte
		keys string
	}{
		{Frame(sets("\r\n"+exec+"#frame \x00", "a", "b")), "ab"},
		{transaction(sets("x\nfile y", "c", "d")), "cd"},
		{[]byte("#TS:1700000000\r\n"), ""},
		{sets("", "e"), "e"},
		{Frame(sets("v", "f")), "f"},
	}
	dir, path := directoryOf(t, nil)
	var before []byte
	kept := ""
	for _, write := range writes {
		for size := range len(write.text) {
			require.NoError(t, os.WriteFile(path, slices.Concat(before, write.text[:size]), 0o600))
			require.NoError(t, Repair(t.Context(), dir, quiet), "%q", write.text[:size])
			require.Equal(t, string(before), string(read(t, path)))

			require.NoError(t, os.WriteFile(path, append(read(t, path), Frame(sets("v", "z"))...), 0o600))
			keys, err := open(t, dir)
			require.NoError(t, err)
			require.Equal(t, kept+"z", strings.Join(keys, ""))
		}
		before = append(before, write.text...)
		kept += write.keys
	}
}

func TestWhatAPowerCutLeavesUnwrittenIsCutOff(t *testing.T) {
	t.Parallel()
	first, last := Frame(sets("v", "a")), Frame(sets(strings.Repeat("v", 4*sectorBytes), "b"))
	holed := slices.Clone(last)
	clear(holed[sectorBytes : 2*sectorBytes])
	zeros := make([]byte, 2*readBytes)
	for _, tail := range [][]byte{zeros, slices.Concat(last[:100], zeros), holed} {
		dir, path := directoryOf(t, slices.Concat(first, tail))
		require.NoError(t, Repair(t.Context(), dir, quiet))
		assert.Equal(t, first, read(t, path))
	}
	dir, _ := directoryOf(t, slices.Concat(holed, first))
	assert.ErrorContains(t, Repair(t.Context(), dir, quiet), "is damaged after byte 0")
}

func TestNoChangedByteOfAFrameLosesOrAltersAWrite(t *testing.T) {
	t.Parallel()
	first := Frame(sets("v", "a", "b"))
	whole := slices.Concat(first, Frame(sets("v", "c")))
	dir, path := directoryOf(t, nil)
	for at := range whole {
		for _, other := range []byte{whole[at] ^ 1, '9', '\n'} {
			damaged := slices.Clone(whole)
			damaged[at] = other
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			keys, err := open(t, dir)
			require.Equal(t, damaged, read(t, path))
			if err == nil {
				// Only the tag can change unnoticed. The header is then a comment, before a bare transaction.
				require.Equal(t, []string{"a", "b", "c"}, keys)
				require.True(t, other == whole[at] || at%len(first) < len(frameTag), "byte %d", at)
			} else {
				require.ErrorContains(t, err, "is damaged after byte")
				require.ErrorContains(t, err, "restore a backup")
			}
		}
	}
}

func TestADamagedLengthOfRedissIsNoUnfinishedWrite(t *testing.T) {
	t.Parallel()
	first := transaction(sets("v", "a"))
	damaged := bytes.Replace(transaction(sets("v", "b")), []byte("$1\r\nv"), []byte("$9999\r\nv"), 1)
	dir, _ := directoryOf(t, slices.Concat(first, damaged, first))
	assert.ErrorContains(t, Repair(t.Context(), dir, quiet), "is damaged after byte "+strconv.Itoa(len(first)))
}

func TestAnIncompleteDirectoryIsRefused(t *testing.T) {
	t.Parallel()
	frame := Frame(sets("v", "a"))
	dir, _ := directoryOf(t, frame[:len(frame)-1], nil)
	_, err := open(t, dir)
	assert.ErrorContains(t, err, "1.incr.aof is damaged")

	dir, last := directoryOf(t, frame, frame)
	require.NoError(t, os.Remove(last))
	_, err = open(t, dir)
	assert.ErrorContains(t, err, "2.incr.aof is missing")

	require.NoError(t, os.WriteFile(filepath.Join(dir, Manifest), nil, 0o600))
	_, err = open(t, dir)
	assert.ErrorContains(t, err, "lists no file")

	require.NoError(t, os.Remove(filepath.Join(dir, Manifest)))
	_, err = open(t, dir)
	assert.ErrorContains(t, err, "holds data, but no "+Manifest)
}
