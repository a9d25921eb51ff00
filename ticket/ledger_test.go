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
		"id,status\nT1,done\nT2,waiting":                               {},
		"ID; Status \nT001;Done\nT002;":                                {},
		"id,state\n1,done\n02,waiting":                                 {},
		"id,state\nt1,done\nＴ２,waiting":                                {},
		"id,state,status\nT1,done,200\nT2,waiting,done":                {},
		"Ticket #,State\nT1,done\nT2,waiting":                          {},
		"번호,상태\nT1,완료\nT2,대기":                                          korean,
		"번호,상태\n1,완료\n2,대기":                                            korean,
		"번호,티켓,진행\n7,T1,완료\n8,T2,대기":                                   korean,
		norm.NFD.String("3월 작업 목록\n\n번호,상태\nT1,완료\nT2,대기"):             korean,
		"Ledger 2030\nNummer,Stand\nT1,done\nT2,waiting":               named("id,state"),
		"id,stage\nT1,완료\nT2,대기":                                       korean,
		`{"id":"T1","stage":"완료"}` + "\n" + `{"id":"T2","stage":"대기"}`: korean,
		"id,state,Labels,Labels\nT1,done,a,b\nT2,waiting,c,d":          named("id,state,labels,-"),
		"Report,March\nKey,Status\nT1,done\nT2,waiting":                {},
		"T1,done\nT2,waiting":                                          named("id,status"),
		`{"ID":1,"Status":"done"}` + "\n" + `{"id":"T2","n":[1]}`:      {},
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
		{merged(t, "state", "done"), ticket.Layout{}, `line 2: "state" has a merged cell, B2:B4`},
		{merged(t, "queue", "mail"), ticket.Layout{}, `line 2: "queue" has a merged cell, B2:B4`},
		{struck(t, "waiting"), ticket.Layout{}, `line 2: "T1" has text that is struck through`},
		{"id,queue\nT1,#REF!", ticket.Layout{}, `line 2: "queue" has #REF!`},
		{"id,stage\nT1,shipped", ticket.Layout{}, "states is needed, as no column headed state"},
		{"id,Status,State\nT1,shipped,", ticket.Layout{}, `"Status" may say that it is finished`},
		{"id,invoice_number,state\n1,2002,done", ticket.Layout{}, `the id may be "1", or the "2002" under`},
		{"No,Invoice,state\n1,2002,done", ticket.Layout{}, `the id may be "1", or the "2002" under`},
		{`{"id":1,"number":2002,"state":"done"}`, ticket.Layout{}, `the id may be "1", or the "2002" under`},
		{"id,ref,state\n1,#T7,done", ticket.Layout{}, `the id may be "1", or the "#T7" under`},
		{"Ticket,Blocked by,state\n11,T2,done", ticket.Layout{}, `the id may be "11", or the "T2" under`},
		{"Key,Replaces,state\nT11,T2,done\nT11,T3,done", ticket.Layout{}, "columns is needed"},
		{",id,state\n0,T1,done", ticket.Layout{}, "columns=-,id,state"},
		{"id,result\nT1,ok", ticket.Layout{}, `"result" may say that it is finished`},
		{`{"id":"T1"}` + "\n" + `{"id":"T2","stage":"shipped"}`, ticket.Layout{}, `line 2 may be waiting, or "stage"`},
		{"id,invoice,state\n1,,done\n2,T7,done", ticket.Layout{}, `line 3: the id may be "2", or the "T7" under`},
		{"id,parent_id,state\n2,T1,done", ticket.Layout{}, `line 2: the id may be "2", or the "T1" under`},
		{`{"id":1,"state":"done"}` + "\n" + `{"id":2,"number":"T7"}`, ticket.Layout{}, `line 2: the id may be "2"`},
		{"id,state,Labels,labels\nT1,done,a,b", ticket.Layout{}, "line 1: the header has labels twice; rename one"},
		{"# exported on Monday\n" + `{"id":"T1","state":"done"}`, ticket.Layout{}, "line 1: is not a ticket in JSON"},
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
	assert.Contains(t, fmt.Sprint(d.load("id,queue\nT2,a", ticket.Layout{}).Notes), "every ticket is waiting")
}

func savedBook(t *testing.T, book *excelize.File) string {
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

// merged has one value for three tickets.
func merged(t *testing.T, heading, value string) string {
	book := excelize.NewFile()
	_ = book.SetSheetCol("Sheet1", "A1", &[]string{"id", "T1", "T2", "T3"})
	_ = book.SetSheetCol("Sheet1", "B1", &[]string{heading, value})
	_ = book.MergeCell("Sheet1", "B2", "B4")
	return savedBook(t, book)
}

// struck has one ticket, with a line through it.
func struck(t *testing.T, state string) string {
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]string{"id", "state"})
	_ = book.SetSheetRow("Sheet1", "A2", &[]string{"T1", state})
	style, _ := book.NewStyle(&excelize.Style{Font: &excelize.Font{Strike: true}})
	_ = book.SetCellStyle("Sheet1", "A2", "B2", style)
	return savedBook(t, book)
}

func TestTheAnswerToAQuestionImportsTheLedger(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	assert.EqualValues(t, 1, d.load(struck(t, "cancelled"), ticket.Layout{}).Counts.Cancelled)
	allDone := ticket.Layout{States: map[string]ticket.State{"": ticket.Done}}
	assert.EqualValues(t, 1, d.load("id,stage\nT2,shipped", allDone).Counts.Done)
	assert.Equal(t, "T3", d.load("id,payload.invoice\n3,T7", ticket.Layout{}).Last)
	d.load(`{"id":"T5","state":"done","number":9,"worker":"w"}`, ticket.Layout{})
	assert.JSONEq(t, `{"number":9,"worker":"w"}`, string(d.get("T5").Payload), "only an export's are left out")
	assert.Equal(t, "T6", d.load("id,invoice,state\n6,T7,done", named("id,invoice,state")).Last)
}

func TestTheColumnWithThePrefixHasTheIds(t *testing.T) {
	for _, c := range []struct{ file, column, payload string }{
		{"id,invoice_number,status\n1,INV-00002,done", "invoice_number", `{"id":"1"}`},
		{"Issue key,Issue id,Status\nINV-2,10001,Done", "Issue key", `{"Issue id":"10001"}`},
		{"id,Blocks,Key2,state\nf3,INV-2,INV-1,done\na9,,INV-2,done", "Key2", `{"id":"a9","Blocks":""}`},
		{`{"ID":"INV-9","id":"INV-2","state":"done"}`, "id", `{"ID":"INV-9"}`},
		{`{"id":1,"number":"INV-00002","state":"done"}`, "number", `{"id":1}`},
	} {
		d := newDesk(t, ticket.SequenceSpec{Prefix: "INV-", Digits: 5})
		assert.Equal(t, c.column, d.load(c.file, ticket.Layout{}).IDColumn)
		assert.JSONEq(t, c.payload, string(d.get("INV-00002").Payload))
		assert.Equal(t, "INV-00003", d.next())
	}
}

func TestNullIsNoValue(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	result := d.load("id,state,queue,parent,labels,attempts,created_at,updated_at,ticket.group,result,note\n"+
		`T1,waiting,NULL,\N,None,NaN,NULL,NaT,(null),NULL,NULL`+"\n"+
		`"T2","waiting","NULL",,,2.0,,,,null,`+"\n"+`T3,waiting,"NULL"`, ticket.Layout{})
	assert.Equal(t, []string{"rows in which a word such as NULL was read as empty: 2"}, result.Notes)
	got := d.get("T1")
	assert.Equal(t, ticket.DefaultQueue, got.Queue)
	assert.Empty(t, got.Parent+got.Group+string(got.Result)+strings.Join(got.Labels, ""))
	assert.JSONEq(t, `{"note":"NULL"}`, string(got.Payload), "a payload keeps its text")
	assert.Equal(t, ticket.DefaultQueue, d.get("T2").Queue)
	assert.Equal(t, 2, d.get("T2").Attempts)
	assert.Equal(t, "NULL", d.get("T3").Queue, "quotes that single it out make it text")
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
