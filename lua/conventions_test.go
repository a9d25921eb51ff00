package lua_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

func TestAModuleMayRequireOnlyItsOwnFolderAndLowerOnes(t *testing.T) {
	for _, c := range []struct{ module, required, refusal string }{
		{"core.batch.a", "core.batch.b", ""},
		{"core.batch.a", "core.store.b", ""},
		{"lock.lease.a", "core.steps.b", ""},
		{"coupon.steps.a", "coupon.b", ""},
		{"coupon.write", "coupon.gen.steps", ""},
		{"core.store.a", "core.waiting.b", "higher folder"},
		{"coupon.campaign.a", "coupon.line.b", "higher folder"},
		{"coupon.line.a", "coupon.b", "higher folder"},
		{"lock.lease.a", "lock.gen.steps", "higher folder"},
		{"ticket.reads.a", "ticket.steps.b", "higher folder"},
		{"core.steps.a", "lock.lease.b", "neither its own program's nor core's"},
		{"ticket.steps.a", "lock.gen.b", "neither its own program's nor core's"},
		{"lock.write", "lock.attic.b", "has no place"},
	} {
		pathOf := func(module string) string { return strings.ReplaceAll(module, ".", "/") + ".lua" }
		_, err := lua.Link(modulesOf(map[string]string{
			pathOf(c.module):   fmt.Sprintf("return { late = function() return require '%s' end }", c.required),
			pathOf(c.required): "return {}",
		}), c.module)
		if c.refusal == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.refusal, "%s requires %s", c.module, c.required)
		}
	}
}

func TestTheSeparatorsAreThoseOfTheCodec(t *testing.T) {
	script, err := lua.Link(modulesOf(map[string]string{"main.lua": "return { STEP, PART, LIST, FIELD }"}), "main")
	require.NoError(t, err)
	want := []any{codec.StepSeparator, codec.PartSeparator, codec.ListSeparator, codec.FieldSeparator}
	assert.Equal(t, want, redistest.Start(t).Client.Eval(t.Context(), script.Source, nil).Val())
}

func TestSeparatorsAreWrittenByName(t *testing.T) {
	// No module exports one, so as a table's field it would be nil.
	misspelled := regexp.MustCompile(`\\0?(28|29|30|31)|[\w)]\.(STEP|PART|LIST|FIELD)\b`)
	for path, file := range lua.Modules() {
		if !strings.Contains(path, "/gen/") {
			assert.Empty(t, misspelled.FindString(string(file.Data)), path)
		}
	}
}

func TestEveryModuleReturnsATableOfNamedThings(t *testing.T) {
	// A module's own return is the only one that is not indented.
	returned := regexp.MustCompile(`(?m)^return (.*)$`)
	for path, file := range lua.Modules() {
		if _, name, _ := strings.Cut(path, "/"); name == "write.lua" || name == "read.lua" {
			continue // it is a script, and returns the result
		}
		text := string(file.Data)
		found := returned.FindStringSubmatch(text)
		require.NotNil(t, found, "%s returns nothing", path)
		isTable := strings.HasPrefix(found[1], "{") || strings.Contains(text, "\nlocal "+found[1]+" = {")
		assert.True(t, isTable, "%s has %s", path, found[0])
	}
}
