package integration

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
)

func eachMode(t *testing.T, root string, visit func(path string, mode fs.FileMode)) {
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info.Mode())
		}
		return err
	}))
}

func expectPrivate(t *testing.T, root string) {
	eachMode(t, root, func(path string, mode fs.FileMode) { assert.Zero(t, mode&0o077, "%s is %s", path, mode) })
}

func TestWhatHoldsCodesIsPrivateThoughItExisted(t *testing.T) {
	t.Parallel()
	dir, restored := t.TempDir(), t.TempDir()
	openUp := func(root string) {
		eachMode(t, root, func(path string, _ fs.FileMode) { check(os.Chmod(path, 0o755)) })
	}
	openUp(dir)
	server := apitest.Serve(t, nil, "--data-dir", dir)
	expectPrivate(t, dir)

	export, backup := saved(t, "winners.csv", ""), filepath.Join(t.TempDir(), "backup.zip")
	openUp(export)
	openUp(restored)
	for _, args := range [][]string{
		{"campaign", "create", "a", "--stock", "1", "--server", server.URL},
		{"campaign", "export", "a", "-o", export, "--server", server.URL},
		{"backup", backup, "--data-dir", dir},
		{"restore", backup, "--data-dir", restored},
	} {
		output, status := apitest.Run(t, nil, args...)
		require.Zero(t, status, output)
	}
	for _, path := range []string{export, backup, restored} {
		expectPrivate(t, path)
	}

	server.Signal(os.Interrupt)
	require.Zero(t, server.Wait())
	openUp(dir)
	server.Restart()
	expectPrivate(t, dir)
}

func TestADirectoryThatEveryoneSharesStaysSoAndItsDataIsPrivate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(os.Chmod(dir, fs.ModeSticky|0o777))
	apitest.Serve(t, nil, "--data-dir", dir)
	assert.Equal(t, fs.ModeDir|fs.ModeSticky|0o777, must(os.Stat(dir)).Mode())
	expectPrivate(t, filepath.Join(dir, "appendonlydir"))
}
