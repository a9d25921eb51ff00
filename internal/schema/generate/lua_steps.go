package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/schema"
)

func luaKeys(program schema.Program) string {
	first := 1
	if program.Kind != schema.Core.Kind {
		first += len(schema.Core.Keys)
	}
	var s source
	s.line("-- %s\n\nreturn {", notice)
	for i, key := range program.Keys {
		s.line("  %s = KEYS[%d],", key, first+i)
	}
	if program.Kind == schema.Core.Kind {
		s.line("  FORMAT = '%d', -- of what they hold", schema.Format)
	}
	s.line("}")
	return s.String()
}

// luaSteps writes what core/batch/write.lua and core/batch/read.lua need to know of a program's steps or reads.
func luaSteps(program schema.Program, folder string, own, shared []schema.Step) string {
	var body source
	body.line("-- Returns a step's module.\nlocal function load(name)")
	for _, step := range own {
		body.line("  if name == '%s' then return require '%s.%s.%[1]s' end", step.Name, program.Kind, folder)
	}
	for _, step := range shared {
		body.line("  if name == '%s' then return require 'core.%s.%[1]s' end", step.Name, folder)
	}
	body.line("end\n")
	body.line("-- Returns the step and the arguments of the call that starts at ARGV[at], " +
		"and where the next one starts.")
	body.line("local function readCall(at)\n  local ARGV = ARGV\n  local name = ARGV[at]")
	for _, step := range slices.Concat(own, shared) {
		luaCall(&body, step)
		if step.Shared > 0 {
			luaRun(&body, step)
		}
	}
	body.line("  error('there is no step ' .. name)\nend\n")
	body.line("return { load = load, readCall = readCall }")

	var file source
	file.line("-- %s\n", notice)
	if strings.Contains(body.String(), "split(") {
		file.line("local split = require('core.store.text').split\n")
	}
	return file.String() + body.String()
}

func luaArgument(s *source, indent string, field schema.Field, position string) {
	text := "ARGV[" + position + "]"
	value := parsed(field, text)
	switch {
	case field.Nullable && field.Type == schema.Bool:
		value = fmt.Sprintf("({ ['0'] = false, ['1'] = true })[%s]", text)
	case field.Nullable && field.Type == schema.Text:
		value = fmt.Sprintf("string.match(%s, '^=(.*)')", text)
	case field.Nullable:
		value = "tonumber(" + text + ")"
	case luaType(field) == schema.Int:
		value = text + " + 0"
	}
	s.line("%s%s = %s,", indent, field.Name, value)
}

func luaCall(s *source, step schema.Step) {
	s.line("  if name == '%s' then\n    return name, {", step.Name)
	for i, field := range step.AllArgs() {
		luaArgument(s, "      ", field, fmt.Sprint("at + ", i+1))
	}
	s.line("    }, at + %d\n  end", len(step.AllArgs())+1)
}

// luaRun gives names to the columns that core/batch/columns.lua finds.
func luaRun(s *source, step schema.Step) {
	s.line("  if name == '*' and ARGV[at + 1] == '%s' then", step.Name)
	s.line("    local size, found, after = require('core.batch.columns').read(at)\n    local columns = {")
	for i, field := range step.Args {
		s.line("      %s = found[%d],", field.Name, i+1)
	}
	s.line("    }\n    local function member(i)\n      return {")
	for _, field := range step.Args {
		luaArgument(s, "        ", field, fmt.Sprintf("columns.%s.start + columns.%[1]s.stride * i", field.Name))
	}
	s.line("      }\n    end")
	s.line("    return '%s', { size = size, columns = columns, member = member }, after\n  end", step.Name)
}
