package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnExportReplacesOnlyAPlainFile(t *testing.T) {
	t.Parallel()
	run := shell(t)
	finish(t, run(`firstcome campaign create a --pool; echo ALUM15 | firstcome campaign import a -
		touch plain; ln -s plain link; mkfifo pipe; mkdir folder`))
	for _, command := range []string{"export a -o link", "export a -o pipe", "withdraw a --yes -o folder"} {
		process := run("firstcome campaign " + command)
		assert.Equal(t, 2, process.Wait(), command)
		assert.Contains(t, process.Output(), "not a plain file", command)
	}
	finish(t, run(`test -L link; test -p pipe; firstcome campaign export a --unissued -o plain; grep ALUM15 plain`))
}
