package integration

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
)

func TestUsersTextCannotCommandTheTerminal(t *testing.T) {
	t.Parallel()
	const reorders = "a\u202eb\u2066c\u009b2J"
	const commands = "\x1b[2J\a" + reorders
	run := shell(t)
	finish(t, run(`firstcome ticket init s; firstcome campaign create '`+reorders+`' --stock 1`))
	for _, script := range []string{
		`printf 'id,x` + commands + `,x` + commands + `\nT1,a,b\n' | firstcome ticket import s -`,
		`firstcome ticket import s 'missing` + commands + `'`,
		`touch '` + reorders + `'; firstcome lock run k -- ./a*`,
		`firstcome lock run k -- 'missing` + commands + `'`,
		`firstcome '` + commands + `'`,
		`firstcome campaign delete '` + reorders + `'`,
		`firstcome campaign list --json`,
		`firstcome ticket init '` + reorders + `'; firstcome backup b.zip; firstcome restore b.zip --data-dir d`,
	} {
		process := run(script)
		process.Wait()
		assert.Contains(t, process.Output(), "2J", "%q", script)
		assert.NotRegexp(t, `[\x1b\a\x{202e}\x{2066}\x{9b}]`, process.Output(), "%q", script)
	}

	list := run(`firstcome campaign list --json`)
	finish(t, list)
	var campaign wire.Campaign
	require.NoError(t, json.Unmarshal([]byte(list.Output()), &campaign))
	assert.Equal(t, reorders, campaign.ID, "JSON keeps the value")
}
