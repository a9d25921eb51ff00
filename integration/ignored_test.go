package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFlagThatWouldBeIgnoredIsRefused(t *testing.T) {
	t.Parallel()
	run := shell(t)
	finish(t, run(`firstcome ticket init jobs; firstcome ticket create jobs; firstcome campaign create a --stock 1`))
	for _, c := range []struct{ script, refusal string }{
		{`firstcome ticket delete jobs --namespace staging --yes`, "sequences have no namespace"},
		{`firstcome ticket --namespace staging create jobs`, "sequences have no namespace"},
		{`FIRSTCOME_NAMESPACE=staging firstcome ticket delete jobs --yes`, "FIRSTCOME_NAMESPACE"},
		{`FIRSTCOME_NAMESPACE=staging firstcome ticket purge jobs --older-than 0s --yes`, "FIRSTCOME_NAMESPACE"},
		{`firstcome ready --namespace staging`, "--namespace"},
		{`firstcome ticket show jobs --wait 1m`, "--wait"},
		{`firstcome ticket list jobs --label a --label b`, "--label"},
		{`firstcome ticket export jobs --json`, "--format jsonl"},
		{`firstcome campaign export a --json`, "--format jsonl"},
		{`firstcome events --after 1 --trim-through 1 --yes`, "--after"},
		{`firstcome events --key k`, "--trim-through"},
		{`firstcome rehearse --server= --keep --stock 1 --users 1`, "--keep"},
		{`firstcome serve --data-dir kept --listen nowhere`, "--data-dir"},
		{`firstcome backup b.zip --data-dir kept --prefix shop`, "--prefix"},
		{`firstcome restore b.zip --data-dir kept --replicas 1`, "--replicas"},
	} {
		process := run(c.script)
		assert.Equal(t, 2, process.Wait(), c.script)
		assert.Contains(t, process.Output(), c.refusal, c.script)
	}
	// The variable is a default for the commands that have a namespace, and one shell runs them all.
	finish(t, run(`export FIRSTCOME_NAMESPACE=staging; firstcome ready; firstcome ticket show jobs T1`))
}
