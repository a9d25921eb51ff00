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
	// The separators are those of internal/codec. As locals of the whole script, they cost a module no look-up.
	// Naming a field 17 times makes room for 32, which spares the table five rounds of growing.
	prologue = `local STEP, PART, LIST, FIELD = '\28', '\29', '\30', '\31'
local loadedModules = {
  _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil,
  _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil, _ = nil,
}
local require
local function open(name)
  local length = #name
`
	epilogue = `end
function require(name)
  local module = loadedModules[name]
  if module then return module end
  module = open(name)
  loadedModules[name] = module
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
	names := slices.SortedFunc(maps.Keys(texts), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	l := linker{texts: texts}
	l.write(prologue)
	l.writeBranches(names)
	l.write(fmt.Sprintf(epilogue, entry))
	return Script{Source: l.source.String(), spans: l.spans}, nil
}

// linker is a script that is being written.
type linker struct {
	texts  map[string]string
	source strings.Builder
	lines  int
	spans  []span
}

func (l *linker) write(text string) {
	l.source.WriteString(text)
	l.lines += strings.Count(text, "\n")
}

// writeBranches takes names in order of length. A table of the modules would be built anew by every call.
// Finding one by halving the lengths, and then by its name, builds nothing and compares little.
func (l *linker) writeBranches(names []string) {
	shortest, longest := len(names[0]), len(names[len(names)-1])
	if shortest < longest {
		limit := max(len(names[len(names)/2]), shortest+1)
		split := slices.IndexFunc(names, func(name string) bool { return len(name) >= limit })
		l.write(fmt.Sprintf("if length < %d then\n", limit))
		l.writeBranches(names[:split])
		l.write("else\n")
		l.writeBranches(names[split:])
		l.write("end\n")
		return
	}
	for _, name := range names {
		l.write(fmt.Sprintf("if name == '%s' then\n", name))
		first := l.lines + 1
		l.write(l.texts[name])
		l.spans = append(l.spans, span{"lua/" + pathOf(name), first, l.lines})
		l.write("\nend\n")
	}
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
		if err := checkOrder(name, required); err != nil {
			return err
		}
		if err := collect(modules, texts, append(slices.Clip(chain), required)); err != nil {
			return err
		}
	}
	return nil
}

// requiresOf searches before it matches, as a program's first call waits for this.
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
