//go:build unix

package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
)

var campaignColumns = columns[wire.Campaign]{
	"CAMPAIGN\tSTATE\tSTOCK\tISSUED\tREMAINING\tREDEEMED\tREVOKED\tPENDING\tWAITING\tRESERVED\tWAITLISTED\tNAME",
	campaignRow,
}

func campaignRow(c wire.Campaign) string {
	state := string(c.State)
	if state == "scheduled" {
		state = "opens " + localTime(cmp.Or(c.NextOpensAt, c.OpensAt))
	}
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s", c.ID, state,
		c.Stock, c.Issued, c.Remaining, c.Redeemed, c.Revoked, c.Pending, c.Waiting, c.Reserved, c.Waitlisted, c.Name)
}

func (s *session) printCampaign(c wire.Campaign, err error) error {
	return printOne(s.jsonFlag, campaignColumns, c, err)
}

// printSettings prints a campaign's row, and then all the rest of it.
func (s *session) printSettings(c wire.Campaign, err error) error {
	whole := func(c wire.Campaign) string { return campaignRow(c) + "\n\n" + settingsOf(c) + wavesOf(c) }
	return printOne(s.jsonFlag, columns[wire.Campaign]{campaignColumns.heading, whole}, c, err)
}

func limitOf(limit int) string {
	if limit <= 0 {
		return "none"
	}
	return strconv.Itoa(limit)
}

func durationOf(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	return d.String()
}

func settingsOf(c wire.Campaign) string {
	lock := "free"
	if c.Locked {
		lock = strings.TrimSpace("held " + c.LockOwner)
	}
	r := c.Refused
	return strings.Join(append(settingRows(c),
		"codes\t"+string(c.Codes),
		"created at\t"+localTime(c.CreatedAt),
		"version\t"+c.Version,
		"restocked\t"+strconv.FormatInt(c.Restocked, 10),
		"lock\t"+lock,
		fmt.Sprintf("refused\t%d sold out, %d limit reached, %d not open, %d paused, %d closed, %d busy",
			r.SoldOut, r.LimitReached, r.NotOpen, r.Paused, r.Closed, r.Busy),
	), "\n")
}

func wavesOf(c wire.Campaign) string {
	if c.Waves == nil {
		return ""
	}
	lines := []string{"\n\nWAVE\tOPENS\tCLOSES\tSTOCK\tTAKEN\tREMAINING"}
	for n, wave := range *c.Waves {
		remaining := "-"
		if c.Wave.Number == n+1 {
			remaining = strconv.FormatInt(c.Wave.Remaining, 10)
		}
		lines = append(lines, fmt.Sprintf("%d\t%s\t%s\t%d\t%d\t%s",
			n+1, localTime(wave.OpensAt), localTime(wave.ClosesAt), wave.Stock, wave.Taken, remaining))
	}
	return strings.Join(lines, "\n")
}
