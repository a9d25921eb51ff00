package lua

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Script is an entry module and all that it can require, as one chunk of Lua.
type Script struct {
	Source string
	spans  []span
}

// span says where a module's text is in the source.
type span struct {
	path        string
	first, last int // lines
}

// Redis has no require, so a script starts with its own. A module's body runs when it is first
// required, which is why a call pays only for the modules that it uses.
const (
	prologue = `local package = { loaded = {} }
local require
local function open(name)
  local length = #name
`
	epilogue = `end
function require(name)
  local module = package.loaded[name]
  if module == nil then
    module = open(name)
    package.loaded[name] = module
  end
  return module
end
return open('%s')
`
)

var (
	// A require names its module in quotes, with or without brackets.
	requirePattern = regexp.MustCompile(`^require[ (]'([\w.]+)'`)
	// Redis calls a script user_script, and the in-process engine calls it <string> or nothing.
	positionPattern = regexp.MustCompile(`(?:@?user_script|<string>|\B):(\d+)`)
)

func pathOf(module string) string { return strings.ReplaceAll(module, ".", "/") + ".lua" }

// link makes each module a branch of one function, and changes nothing within it.
func link(modules fs.FS, entry string) (Script, error) {
	texts := map[string]string{}
	if err := collect(modules, texts, []string{entry}); err != nil {
		return Script{}, err
	}
	// A table of the modules would be built anew by every call. Finding one by the
	// length of its name, and then by the name, builds nothing and compares little.
	names := slices.SortedFunc(maps.Keys(texts), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	var script Script
	var source strings.Builder
	lines := 0
	write := func(text string) {
		source.WriteString(text)
		lines += strings.Count(text, "\n")
	}
	write(prologue)
	for i, name := range names {
		if i == 0 || len(name) != len(names[i-1]) {
			write(fmt.Sprintf("if length == %d then\n", len(name)))
		}
		write(fmt.Sprintf("if name == '%s' then\n", name))
		first := lines + 1
		write(texts[name])
		script.spans = append(script.spans, span{"lua/" + pathOf(name), first, lines})
		write("\nend\n")
		if i == len(names)-1 || len(name) != len(names[i+1]) {
			write("end\n")
		}
	}
	write(fmt.Sprintf(epilogue, entry))
	script.Source = source.String()
	return script, nil
}

// collect reads the last module of a chain of requires, and all that it requires in turn.
func collect(modules fs.FS, texts map[string]string, chain []string) error {
	name := chain[len(chain)-1]
	if slices.Index(chain, name) < len(chain)-1 {
		return fmt.Errorf("lua: modules require each other: %s", strings.Join(chain, " -> "))
	}
	if _, done := texts[name]; done {
		return nil
	}
	text, err := fs.ReadFile(modules, pathOf(name))
	if err != nil {
		return fmt.Errorf("lua: a module is missing: %s: %w", strings.Join(chain, " -> "), err)
	}
	texts[name] = string(text)
	for _, required := range requiresOf(texts[name]) {
		if err := collect(modules, texts, append(slices.Clip(chain), required)); err != nil {
			return err
		}
	}
	return nil
}

// requiresOf searches before it matches, as this runs whenever a program starts.
func requiresOf(text string) (names []string) {
	for {
		at := strings.Index(text, "require")
		if at < 0 {
			return names
		}
		if match := requirePattern.FindStringSubmatch(text[at:]); match != nil {
			names = append(names, match[1])
		}
		text = text[at+len("require"):]
	}
}

// Locate rewrites each position in an error's message as the module's own file and line.
func (s Script) Locate(message string) string {
	return positionPattern.ReplaceAllStringFunc(message, func(position string) string {
		line, _ := strconv.Atoi(positionPattern.FindStringSubmatch(position)[1])
		for _, module := range s.spans {
			if module.first <= line && line <= module.last {
				return fmt.Sprintf("%s:%d", module.path, line-module.first+1)
			}
		}
		return position
	})
}
