package ticket_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/firstcome-go/firstcome/ticket"
)

var korean = ticket.Layout{States: map[string]ticket.State{"완료": ticket.Done, "대기": ticket.Waiting}}

func named(columns string) ticket.Layout { return ticket.Layout{Columns: strings.Split(columns, ",")} }

func TestFinishedTicketsStayFinishedHoweverTheLedgerSaysIt(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	for file, layout := range map[string]ticket.Layout{
		"id,status\nT1,done\nT2,waiting":                          {},
		"ID; Status \nT001;Done\nT002;":                           {},
		"id,state\n1,done\n02,waiting":                            {},
		"id,state\nt1,done\nＴ２,waiting":                           {},
		"id,state,status\nT1,done,200\nT2,waiting,done":           {},
		"Ticket #,State\nT1,done\nT2,waiting":                     {},
		"번호,상태\nT1,완료\nT2,대기":                                     korean,
		"번호,상태\n1,완료\n2,대기":                                       korean,
		"번호,티켓,진행\n7,T1,완료\n8,T2,대기":                              korean,
		norm.NFD.String("3월 작업 목록\n\n번호,상태\nT1,완료\nT2,대기"):        korean,
		"Ledger 2030\nNummer,Stand\nT1,done\nT2,waiting":          named("id,state"),
		"T1,done\nT2,waiting":                                     named("id,status"),
		`{"ID":1,"Status":"done"}` + "\n" + `{"id":"T2","n":[1]}`: {},
	} {
		req := ticket.ImportRequest{Sequence: "s", Layout: layout, DryRun: true}
		result, err := d.Import(t.Context(), fileOf(file), req)
		require.NoError(t, err, file)
		assert.Equal(t, ticket.Counts{Done: 1, Waiting: 1}, result.Counts, file)
		assert.Equal(t, "T1 T2", result.First+" "+result.Last, file)
	}
}

func TestALedgerThatCouldBeReadInTwoWaysSaysWhatDecides(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	for _, c := range []struct {
		file   string
		layout ticket.Layout
		want   string
	}{
		{"id,Stage\nT1,waiting\nT2,done", ticket.Layout{}, `line 3: "Stage" has "done"`},
		{"id,done\nT1,true", ticket.Layout{}, "name that column state"},
		{`{"id":"T1","phase":"failed"}`, ticket.Layout{}, "payload.phase"},
		{"id,상태\nT1,완료", ticket.Layout{}, "states=완료:STATE"},
		{"id,status\nT1,200", ticket.Layout{}, "payload.status"},
		{"id,진행\nT1,보류", korean, "not clear which column"},
		{"id,a,b\nT1,대기,대기", korean, "not clear which column"},
		{"Nummer,Vorgänger\nT2,T1", ticket.Layout{}, "columns is needed"},
		{"No,Ticket\n1,ORD-7", ticket.Layout{}, "another prefix"},
		{"No,Parent ticket\n11,T1\n12,T1", ticket.Layout{}, "columns is needed"},
		{"No,Task ID\n1,101\n2,102", ticket.Layout{}, "columns is needed"},
		{"No,Key\n1,\n2,T102", ticket.Layout{}, "columns is needed"},
		{"id,state,status\nT1,,done", ticket.Layout{}, `"status" has "done"`},
		{"id,status\nT1,done\nT5,done\n2,", ticket.Layout{}, "line 4: has only a number"},
		{"TBD,done\nT2,done", named("id,state"), "line 1: id"},
		{mergedStates(t), ticket.Layout{}, "merged cell, B2:B3"},
		{"id\nORD-7", ticket.Layout{}, "another prefix"},
		{"id\nT1\nT2\n2", ticket.Layout{}, "if that is a total"},
		{"Tx1,done\nT2,done", named("id,state"), "line 1: id"},
		{"id,Created At\nT1,2024-01-02 10:00", ticket.Layout{}, "needs an offset"},
	} {
		_, err := d.tryLoad(c.file, c.layout)
		require.ErrorContains(t, err, c.want, c.file)
	}
	d.load("id,status\nT1,200", named("id,payload.status"))
	assert.JSONEq(t, `{"status":"200"}`, string(d.get("T1").Payload))
	assert.Contains(t, fmt.Sprint(d.load("id,note\nT2,a", ticket.Layout{}).Notes), "every ticket is waiting")
}

func mergedStates(t *testing.T) string {
	book := excelize.NewFile()
	_ = book.SetSheetCol("Sheet1", "A1", &[]string{"id", "T1", "T2"})
	_ = book.SetSheetCol("Sheet1", "B1", &[]string{"state", "done"})
	_ = book.MergeCell("Sheet1", "B2", "B3")
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestALedgersValuesAreReadAsTheyAreMeant(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]string{"Orders"})
	_ = book.SetSheetRow("Sheet1", "A2", &[]string{"id", "status", "Created At", "updatedAt", "amount"})
	_ = book.SetSheetRow("Sheet1", "A3", &[]any{1, "canceled", "2024-01-02 10:00:00+09", "2024-01-02 01:00Z", 1234.56})
	grouped, _ := book.NewStyle(&excelize.Style{NumFmt: 3})
	_ = book.SetCellStyle("Sheet1", "E3", "E3", grouped)
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, ticket.ImportResult{
		Rows: 1, Added: 1, Next: 2, Counts: ticket.Counts{Cancelled: 1}, First: "T1", Last: "T1",
		HeaderLine: 2, IDColumn: "id", StateColumn: "status", Sheet: "Sheet1",
		Skipped: []ticket.SkippedLine{{Line: 1, Text: "Orders"}},
	}, d.load(file.String(), ticket.Layout{}))
	got := d.get("T1")
	want := time.Date(2024, 1, 2, 1, 0, 0, 0, time.UTC)
	assert.True(t, want.Equal(got.CreatedAt) && want.Equal(got.UpdatedAt))
	assert.JSONEq(t, `{"amount":"1234.56"}`, string(got.Payload))
}
