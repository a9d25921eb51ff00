//go:build unix

package main

import (
	"fmt"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// newProgress returns a bar that shows only on a terminal. A total of -1 is unknown.
func newProgress(what string, total int64, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(), progressbar.OptionShowBytes(inBytes), progressbar.OptionClearOnFinish())
}

// printJSON writes a value as one line.
func printJSON[T any](value T) error {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}
