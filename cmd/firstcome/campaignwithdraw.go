//go:build unix

package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/codefile"
)

type campaignWithdraw struct {
	campaignArg
	Code []string `env:"-" sep:"none" help:"Only this code; repeat it for several."`
	outputFlag
	keyFlag
	reasonFlag
	yesFlag
}

// given tells an empty flag from none.
func given(command *kong.Context, flag string) bool {
	return slices.ContainsFunc(command.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

func (c *campaignWithdraw) Run(s *session, command *kong.Context) error {
	if given(command, "code") {
		return c.withdrawEach(s)
	}
	if s.JSON && c.Format != nil && c.Output == "" {
		return usageError("--json and --format cannot both be for standard output; add --output")
	}
	if err := c.confirm("This removes every unissued code of "+c.Campaign+".", c.Campaign); err != nil {
		return err
	}

	signal.Ignore(syscall.SIGPIPE) // a reader that leaves early must not end the command before it has named its key
	key := cmp.Or(c.Key, rand.Text())
	var withdrawal wire.Withdrawal
	// The file is opened first, so a path that cannot be written costs no code.
	err := c.download(func(w io.Writer, format string) (_ int64, err error) {
		withdrawal, err = s.WithdrawCodes(s, c.Campaign, client.WithKey(key))
		if err != nil || s.JSON && c.Output == "" {
			return 0, err
		}
		return codefile.Write(w, format, each(withdrawal.Codes))
	})
	if err != nil && withdrawal.Withdrawn > 0 {
		return fmt.Errorf("the codes are withdrawn but not saved; repeat this with --key %q within a day: %w", key, err)
	}
	if err != nil || c.Output == "" && !s.JSON {
		return err
	}
	count := func(w wire.Withdrawal) string { return fmt.Sprint(w.Withdrawn, " withdrawn") }
	return printOne(s.jsonFlag, columns[wire.Withdrawal]{"", count}, withdrawal, nil)
}

func each(codes []string) func(func(string, error) bool) {
	return func(yield func(string, error) bool) {
		for _, code := range codes {
			if !yield(code, nil) {
				return
			}
		}
	}
}

func (c *campaignWithdraw) withdrawEach(s *session) error {
	if len(c.Code) == 0 || slices.Contains(c.Code, "") {
		return usageError("--code is empty")
	}
	if c.Output != "" || c.Format != nil || c.Key != "" {
		return usageError("--output, --format and --key do not go with --code")
	}
	var campaign wire.Campaign
	for n, code := range c.Code {
		var err error
		if campaign, err = s.WithdrawCode(s, c.Campaign, code); err != nil {
			return fmt.Errorf("code %d of %d: %w", n+1, len(c.Code), err)
		}
	}
	return s.printCampaign(campaign, nil)
}
