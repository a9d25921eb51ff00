// Package compat_test checks what firstcome asks of the programs that use it: that those which follow a release's
// manual still compile, and that they get no dependencies which they do not need.
package compat_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

func TestTheReleasedExamplesCompileUnchanged(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/examples.txtar")
	require.NoError(t, err)
	files, err := txtar.FS(archive)
	require.NoError(t, err)
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, files))

	packages := map[string][]string{}
	for _, file := range archive.Files {
		if dir := filepath.Dir(file.Name); filepath.Ext(file.Name) == ".go" {
			packages[dir] = append(packages[dir], filepath.Join(root, file.Name))
		}
	}
	require.NotEmpty(t, packages)
	for dir, sources := range packages {
		// Files that are named one by one get their imports from this module, and so from this checkout.
		output, err := exec.Command("go", append([]string{"vet"}, sources...)...).CombinedOutput()
		assert.NoError(t, err, "%s:\n%s", dir, output)
	}
}
