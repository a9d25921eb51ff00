package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/schema"
)

// maxCaptures leaves room for a position among the 32 captures that a Lua pattern may have.
const maxCaptures = 31

// luaLayout writes a layout's codec as straight-line code: a loop over its fields costs Redis several times as much.
func luaLayout(kind string, layout schema.Layout) string {
	var body source
	var exports []string
	if layout.Role != schema.View {
		luaDecoder(&body, kind, layout)
		exports = append(exports, "decode = decode")
	}
	if layout.Role != schema.Input {
		luaEncoder(&body, kind, layout)
		exports = append(exports, "encode = encode")
	}
	for _, form := range layout.Forms {
		luaForm(&body, layout, form)
		exports = append(exports, form.Name+" = "+form.Name)
	}
	if layout.Role == schema.Record {
		exports = append(exports, "BLANK = "+quote(blank(layout)))
	}

	var file source
	file.line("-- %s", notice)
	file.line("-- The %s %s: %s.\n", layout.Name, roleNames[layout.Role], layout.Doc)
	for _, helper := range []string{"digits", "flag", "split"} {
		if strings.Contains(body.String(), helper+"(") {
			file.line("local %s = require('core.store.text').%[1]s", helper)
		}
	}
	file.WriteString(body.String())
	file.wrapped("\nreturn { ", exports, ", ", " }")
	return strings.ReplaceAll(file.String(), "\n\n\n", "\n\n")
}

// luaType is the type that a field has in Lua.
func luaType(field schema.Field) schema.Type {
	switch {
	case field.Verbatim, field.Type == schema.Nested:
		return schema.Text
	case field.Type == schema.Time, field.Type == schema.Duration:
		return schema.Int
	}
	return field.Type
}

func blank(layout schema.Layout) string {
	values := make([]string, len(layout.Fields))
	for i, field := range layout.Fields {
		if luaType(field) == schema.Int {
			values[i] = "0"
		}
	}
	return strings.Join(values, "\x1f")
}

func quote(text string) string {
	return "'" + strings.NewReplacer("\x1d", `\029`, "\x1f", `\031`).Replace(text) + "'"
}

// parsed is the Lua expression for the value of a field's text. Text that is no number raises an error.
func parsed(field schema.Field, text string) string {
	switch luaType(field) {
	case schema.Int:
		return fmt.Sprintf("%s == '0' and 0 or %[1]s + 0", text)
	case schema.Bool:
		return text + " == '1'"
	case schema.List:
		return fmt.Sprintf(`split(%s, '\030')`, text)
	}
	return text
}

// formatted is the Lua expression for the text of a field's value.
func formatted(field schema.Field, value string) string {
	switch luaType(field) {
	case schema.Int:
		return fmt.Sprintf("(%s == 0 and '0' or digits(%[1]s))", value)
	case schema.Bool:
		return "flag(" + value + ")"
	case schema.List:
		return fmt.Sprintf(`table.concat(%s, '\030')`, value)
	}
	return value
}

// luaDecoder matches the fields in stretches, each ending at a large field or when the captures run out.
func luaDecoder(s *source, kind string, layout schema.Layout) {
	required := len(layout.Fields) - layout.Optional
	separator := func(index int) string {
		switch {
		case index == 0:
			return ""
		case index < required:
			return `\031`
		}
		return `\031?`
	}
	damaged := fmt.Sprintf("error('a %s %s is damaged')", layout.Name, roleNames[layout.Role])
	s.line("\nlocal function decode(text)")
	start := ""
	for next := 0; next < len(layout.Fields); start = ", at" {
		var names []string
		pattern := "^"
		for next < len(layout.Fields) && !layout.Fields[next].Large && len(names) < maxCaptures {
			names = append(names, layout.Fields[next].Name)
			pattern += separator(next) + `([^\031]*)`
			next++
		}
		large := next < len(layout.Fields) && layout.Fields[next].Large
		if large {
			pattern += separator(next)
		}
		s.wrapped("  local ", append(names, "at"), ", ", " =")
		s.line("    string.match(text, '%s()'%s)", pattern, start)
		s.line("  if not at then %s end", damaged)
		if large {
			s.line(`  local stop = string.find(text, '\031', at, true) or #text + 1`)
			s.line("  local %s = string.sub(text, at, stop - 1)", layout.Fields[next].Name)
			s.line("  at = stop")
			next++
		}
	}
	nested, later := splitLater(layout)
	luaLaterMatch(s, later)
	if nested == nil {
		s.line("  if at <= #text then %s end", damaged)
	}
	s.line("  local self = {")
	for i, field := range slices.Concat(layout.Fields, later) {
		value := parsed(field, field.Name)
		if i >= required && luaType(field) == schema.Int {
			value = fmt.Sprintf("%s == '' and 0 or %[1]s + 0", field.Name)
		}
		s.line("    %s = %s,", field.Name, value)
	}
	// Lua sizes a table by its constructor, and rebuilds it when it outgrows that. So the constructor has the field
	// that nearly every record gains, and not the one that nearly none has.
	s.line("    changed = false,")
	s.line("  }")
	if nested != nil {
		s.line("  if at <= #text then self.%s = %s.decode(string.sub(text, at + 1)) end",
			nested.Name, nestedCodec(kind, *nested))
	}
	s.line("  return self\nend")
}

// splitLater returns a record's nested field, or else its later fields.
func splitLater(layout schema.Layout) (nested *schema.Field, later []schema.Field) {
	if len(layout.Later) == 1 && layout.Later[0].Type == schema.Nested {
		return &layout.Later[0], nil
	}
	return nil, layout.Later
}

// nestedCodec is the Lua expression for a nested record's codec. It is loaded only for a record that has one.
func nestedCodec(kind string, field schema.Field) string {
	return fmt.Sprintf("require('%s.gen.%s_record')", kind, field.Layout)
}

// luaLaterMatch matches a record's later fields, which are empty unless the text goes on.
func luaLaterMatch(s *source, later []schema.Field) {
	if len(later) == 0 {
		return
	}
	var names []string
	for _, field := range later {
		names = append(names, field.Name)
	}
	s.wrapped("  local ", names, ", ", " =")
	s.line("    %s", strings.Join(slices.Repeat([]string{"''"}, len(later)), ", "))
	s.line("  if at <= #text then")
	s.wrapped("    ", append(names, "at"), ", ", " =")
	s.line("      string.match(text, '^%s()', at)", strings.Repeat(`\031?([^\031]*)`, len(later)))
	s.line("  end")
}

// luaLaterEncoder writes the function that gives a record's text from its later fields on.
func luaLaterEncoder(s *source, later []schema.Field) {
	var tests, terms []string
	for _, field := range later {
		value := "self." + field.Name
		terms = append(terms, quote("\x1f")+" .. "+formatted(field, value))
		switch luaType(field) {
		case schema.Int:
			value += " == 0"
		case schema.Text:
			value += " == ''"
		case schema.List:
			value = "not " + value + "[1]"
		default:
			value = "not " + value
		}
		tests = append(tests, value)
	}
	s.line("\nlocal function later(self)")
	s.wrapped("  if ", tests, " and ", " then return '' end")
	s.wrapped("  return ", terms, " .. ", "")
	s.line("end")
}

func luaEncoder(s *source, kind string, layout schema.Layout) {
	nested, later := splitLater(layout)
	if len(later) > 0 {
		luaLaterEncoder(s, later)
	}
	from := layout.From
	if layout.Role == schema.Record {
		from = "record"
	}
	var parameters, values []string
	for _, field := range layout.Fields {
		value := "self." + field.Name
		if from == "" || field.Given {
			value = field.Name
			parameters = append(parameters, value)
		}
		values = append(values, formatted(field, value))
	}
	if from != "" {
		parameters = slices.Insert(parameters, 0, "self")
		s.line("\n-- self is the %s.", from)
	} else {
		s.line("")
	}
	if len(later) > 0 {
		values[len(values)-1] += " .. later(self)"
	}
	if nested != nil {
		values[len(values)-1] += fmt.Sprintf(` .. (self.%s and '\031' .. %s.encode(self.%[1]s) or '')`,
			nested.Name, nestedCodec(kind, *nested))
	}
	luaJoin(s, "encode", parameters, layout.Prefix, values)
}

func luaForm(s *source, layout schema.Layout, form schema.Form) {
	var values []string
	for _, field := range slices.Concat(layout.Fields, layout.Later) {
		if !slices.Contains(form.Fields, field.Name) {
			values = append(values, "")
			continue
		}
		values = append(values, formatted(field, field.Name))
		if field.Name == form.Fields[len(form.Fields)-1] {
			break
		}
	}
	s.line("")
	luaJoin(s, form.Name, form.Fields, layout.Prefix, values)
}

// luaJoin writes a function that joins values in one concatenation. An empty value is an empty field.
func luaJoin(s *source, name string, parameters []string, prefix string, values []string) {
	var terms []string
	constant := prefix
	for i, value := range values {
		if i > 0 {
			constant += "\x1f"
		}
		if value != "" && constant != "" {
			terms = append(terms, quote(constant)+" .. "+value)
			constant = ""
		} else if value != "" {
			terms = append(terms, value)
		}
	}
	s.line("local function %s(%s)", name, strings.Join(parameters, ", "))
	s.wrapped("  return ", terms, " .. ", "")
	s.line("end")
}
