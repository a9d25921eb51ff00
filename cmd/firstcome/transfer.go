//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/firstcome-go/firstcome/internal/wholefile"
)

// upload opens a file, or a copy of standard input for "-", behind a progress bar.
func upload(path string, send func(io.ReadSeeker) error) error {
	file, err := os.Stdin, error(nil)
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	size := info.Size()
	if source := file; !info.Mode().IsRegular() {
		if file, err = os.CreateTemp("", "firstcome"); err != nil {
			return err
		}
		_ = os.Remove(file.Name())
		if size, err = io.Copy(file, source); err != nil {
			return err
		}
	}
	defer func() { _ = file.Close() }()
	bar := newProgress("importing", size+1, true) // it stays until the server has answered
	defer func() { _ = bar.Close() }()
	whole := io.NewSectionReader(file, 0, size)
	return send(struct {
		io.Reader
		io.Seeker
	}{io.TeeReader(whole, lenient{bar}), whole})
}

// lenient ignores a progress bar's complaint at a file being sent twice.
type lenient struct{ io.Writer }

func (l lenient) Write(p []byte) (int, error) {
	_, _ = l.Writer.Write(p)
	return len(p), nil
}

type outputFlag struct {
	Output string  `short:"o" env:"-" placeholder:"FILE" help:"Where to write, once whole (default: standard output)."`
	Format *string `env:"-" enum:"csv,jsonl" help:"csv or jsonl (default: by the file's extension, or csv)."`
}

func (o outputFlag) extension() string { return strings.ToLower(filepath.Ext(o.Output)) }

// format refuses a name that promises what the file would not be.
func (o outputFlag) format() (string, error) {
	switch extension := o.extension(); extension {
	case ".xlsx", ".xls", ".xlsm", ".ods", ".numbers":
		return "", fmt.Errorf("an export cannot be %s; name it .csv, which spreadsheets open, or .jsonl", extension)
	}
	if o.Format != nil {
		return *o.Format, nil
	}
	switch extension := o.extension(); extension {
	case ".jsonl", ".ndjson":
		return "jsonl", nil
	case ".json", ".tsv", ".xml", ".html", ".pdf", ".docx", ".parquet", ".gz", ".zip":
		return "", fmt.Errorf("an export cannot be %s; name it .csv or .jsonl, or give --format", extension)
	}
	return "csv", nil
}

func (o outputFlag) download(fetch func(w io.Writer, format string) (int64, error)) error {
	format, err := o.format()
	if err != nil {
		return exitError{err, exitUsage}
	}
	if o.Output == "" && isTerminal(os.Stdout) {
		shown := showExport(os.Stdout)
		_, err := fetch(shown, format)
		return errors.Join(err, shown.Close())
	}
	if o.Output == "" {
		_, err := fetch(os.Stdout, format)
		return err
	}
	// The export takes the name's place once it is whole, which would destroy a pipe or a link such as /dev/stdout.
	if present, err := os.Lstat(o.Output); err == nil && !present.Mode().IsRegular() {
		return usageError(o.Output + " is not a plain file; name one, or leave out --output and redirect")
	}
	return wholefile.Create(o.Output, func(file io.Writer) error {
		bar := newProgress("exporting", -1, true)
		_, err := fetch(io.MultiWriter(file, lenient{bar}), format)
		return errors.Join(err, bar.Close())
	})
}
