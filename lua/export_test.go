package lua

import (
	"io/fs"
	"testing/fstest"
)

// Link is link.
var Link = link

// Modules returns a copy of the embedded modules, for a test to change.
func Modules() fstest.MapFS {
	modules := fstest.MapFS{}
	_ = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			text, _ := files.ReadFile(path) // it has just been listed
			modules[path] = &fstest.MapFile{Data: text}
		}
		return nil
	})
	return modules
}

// Relink returns a program made of other modules.
func Relink(p Program, modules fs.FS) Program { return newProgram(modules, p.Kind, p.Keys) }
