package main

import (
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/schema"
)

// luaFlat writes all that a shortcut needs as one module, since each module that it loads costs it a few percent.
func luaFlat(program schema.Program) string {
	var s, exports source
	s.line("-- %s", notice)
	s.line("-- Layouts whose fields are all text. A record's pattern matches only if it has none of its later fields.")
	exports.line("  FORMAT = '%d',", schema.Format)
	for i, key := range slices.Concat(schema.Core.Keys, program.Keys) {
		if key == "main" || key == "wakes" || i >= len(schema.Core.Keys) {
			exports.line("  %s = KEYS[%d],", key, i+1)
		}
	}
	for _, step := range program.Writes {
		if step.Flat {
			exports.line("  %s_LENGTH = %d,", strings.ToUpper(step.Name), 1+len(step.Args))
		}
	}
	for _, layout := range slices.Concat(schema.Core.Layouts, program.Layouts) {
		if !layout.Flat {
			continue
		}
		var names, captures []string
		for _, field := range layout.Fields {
			names = append(names, field.Name)
			if field.Type == schema.Text || field.Type == schema.List {
				captures = append(captures, `([^\031]*)`)
			} else {
				captures = append(captures, `(%d+)`)
			}
		}
		encoder := layout.Name + exported(roleNames[layout.Role])
		s.line("")
		luaJoin(&s, encoder, names, layout.Prefix, names)
		exports.line("  %s = %[1]s,", encoder)
		if layout.Role == schema.Record {
			exports.line("  %s_RECORD = '^%s$',", strings.ToUpper(layout.Name), strings.Join(captures, `\031`))
		}
	}
	s.line("\nreturn {\n%s}", exports.String())
	return s.String()
}
