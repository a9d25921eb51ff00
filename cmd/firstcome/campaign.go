//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

type campaignCommands struct {
	remote
	Create   campaignCreate   `cmd:"" help:"Create a campaign."`
	Update   campaignUpdate   `cmd:"" help:"Change a campaign's settings."`
	List     campaignList     `cmd:"" help:"List campaigns."`
	Show     campaignShow     `cmd:"" help:"Show a campaign's settings and counts."`
	Pause    campaignPause    `cmd:"" help:"Stop issuing for now."`
	Resume   campaignResume   `cmd:"" help:"Issue again."`
	TopUp    campaignTopUp    `cmd:"" help:"Add stock."`
	Reduce   campaignReduce   `cmd:"" help:"Remove stock that remains."`
	Import   campaignImport   `cmd:"" help:"Add a text, CSV or xlsx file's codes to a pool."`
	Export   campaignExport   `cmd:"" help:"Write out the coupons, or the unissued codes."`
	Withdraw campaignWithdraw `cmd:"" help:"Remove a pool's unissued codes and write them out, or remove one."`
	Audit    campaignAudit    `cmd:"" help:"Check counters, records and events against each other."`
	Delete   campaignDelete   `cmd:"" help:"Delete a campaign with its coupons."`
}

func (*campaignCommands) Help() string {
	return `Examples:

	firstcome campaign create spring --stock 1000 --opens-at 2030-03-01T10:00:00+09:00
	firstcome campaign create week --stock 100 --daily 10:00 --zone Asia/Seoul --days 7
	firstcome campaign update week --name "10% off" --valid-for 3d
	firstcome campaign create partner --pool
	firstcome campaign import partner codes.xlsx --dry-run
	firstcome campaign export spring -o winners.csv`
}

type campaignArg struct {
	Campaign string `type:"name" arg:"" help:"The campaign's id."`
}

func valueOf[T any](result client.Result[T], err error) (T, error) { return result.Value, err }

type (
	campaignList  struct{}
	campaignShow  struct{ campaignArg }
	campaignAudit struct{ campaignArg }
)

type campaignPause struct {
	campaignArg
	reasonFlag
}

type campaignResume struct {
	campaignArg
	reasonFlag
}

func (campaignList) Run(s *session) error {
	const none = "No campaigns yet. Make one with: firstcome campaign create ID --stock N"
	return printList(s.jsonFlag, none, campaignColumns, s.Campaigns(s))
}

func (c *campaignShow) Run(s *session) error { return s.printSettings(s.Campaign(s, c.Campaign)) }

func (c *campaignPause) Run(s *session) error {
	return s.printCampaign(s.UpdateCampaign(s, c.Campaign, wire.CampaignUpdate{Paused: new(true)}))
}

func (c *campaignResume) Run(s *session) error {
	return s.printCampaign(s.UpdateCampaign(s, c.Campaign, wire.CampaignUpdate{Paused: new(false)}))
}

func (c *campaignAudit) Run(s *session) error { return s.printAudit(s.AuditCampaign(s, c.Campaign)) }

type campaignTopUp struct {
	campaignArg
	Add int64 `arg:"" help:"How many to add."`
	keyFlag
	reasonFlag
}

func (c *campaignTopUp) Run(s *session) error {
	return s.printCampaign(valueOf(s.TopUp(s, c.Campaign, c.Add, c.option())))
}

type campaignReduce struct {
	campaignArg
	Remove int64 `arg:"" help:"How many to remove."`
	keyFlag
	reasonFlag
}

func (c *campaignReduce) Run(s *session) error {
	return s.printCampaign(valueOf(s.RemoveStock(s, c.Campaign, c.Remove, c.option())))
}

type fileFlags struct {
	File     string `arg:"" help:"The file, or - for standard input."`
	Sheet    string `env:"-" help:"The sheet of an xlsx file."`
	Encoding string `env:"-" help:"The file's encoding if it is not UTF-8, such as cp949."`
	DryRun   bool   `env:"-" help:"Only report what would happen."`
	keyFlag
}

type campaignImport struct {
	campaignArg
	fileFlags
	Column    string `type:"name" env:"-" help:"Take only this column: a heading, a number or a letter."`
	Header    *bool  `env:"-" negatable:"" help:"Whether the first row is a header."`
	Delimiter string `env:"-" help:"One character, tab, space or none. It is detected by default."`
	Verbatim  bool   `env:"-" xor:"odd" help:"Take every row as it is, even one that is odd or looks damaged."`
	SkipOdd   bool   `env:"-" xor:"odd" help:"Leave out the odd rows, such as a total, and list them."`
	reasonFlag
}

func (c *campaignImport) Run(s *session) error {
	req := client.CodeImport{
		Column: c.Column, Header: c.Header, Sheet: c.Sheet, Encoding: c.Encoding, Delimiter: c.Delimiter,
		Verbatim: c.Verbatim, SkipOdd: c.SkipOdd, DryRun: c.DryRun,
	}
	var report wire.CodeImport
	err := upload(c.File, func(file io.ReadSeeker) (err error) {
		report, err = valueOf(s.ImportCodes(s, c.Campaign, file, req, c.option()))
		return err
	})
	err = printOne(s.jsonFlag, columns[wire.CodeImport]{"", c.describeCodes}, report, err)
	if err == nil && report.Rejected > 0 {
		const advice = "some rows were rejected; if they are codes, import just those with --verbatim"
		return exitError{errors.New(advice), exitRefused}
	}
	return err
}

type campaignExport struct {
	campaignArg
	outputFlag
	State    string `type:"name" env:"-" xor:"what" help:"Only coupons in this state."`
	Unissued bool   `env:"-" xor:"what" help:"A pool's unissued codes instead."`
}

func (c *campaignExport) Run(s *session) error {
	return c.download(func(w io.Writer, format string) (int64, error) {
		if c.Unissued {
			return s.ExportCodes(s, w, c.Campaign, format)
		}
		return s.ExportCoupons(s, w, c.Campaign, format, c.State)
	})
}

type campaignDelete struct {
	campaignArg
	reasonFlag
	yesFlag
}

func (c *campaignDelete) Run(s *session) error {
	campaign, err := s.Campaign(s, c.Campaign)
	if err != nil {
		return err
	}
	warning := fmt.Sprintf("This deletes %s and its %d coupons for good.", c.Campaign, campaign.Issued)
	if campaign.Codes == "pool" {
		warning += " If its file is imported again, the codes that were issued will be issued again."
	}
	if err := c.confirm(warning, c.Campaign); err != nil {
		return err
	}
	return s.DeleteCampaign(s, c.Campaign, client.IfVersion(campaign.Version))
}
