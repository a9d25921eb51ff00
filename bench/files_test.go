package bench

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func lines(header string, count int, format string) []byte {
	file := []byte(header)
	for n := range count {
		file = fmt.Appendf(file, format, n+1)
	}
	return file
}

// workbookOf has one column of texts, shared as a spreadsheet saves them.
func workbookOf(count int, format string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, content ...[]byte) {
		entry, _ := archive.Create(name)
		_, _ = entry.Write(bytes.Join(content, nil))
	}
	const relation = `<Relationship Id="%s" Type="a/%[1]s" Target="%s"/>`
	add("_rels/.rels", fmt.Appendf(nil, "<Relationships>"+relation+"</Relationships>", "officeDocument", "book.xml"))
	add("_rels/book.xml.rels", []byte("<Relationships>"), fmt.Appendf(nil, relation, "worksheet", "sheet.xml"),
		fmt.Appendf(nil, relation, "sharedStrings", "strings.xml"), []byte("</Relationships>"))
	add("book.xml", []byte(`<workbook><sheets><sheet name="Codes" r:id="worksheet"/></sheets></workbook>`))
	add("strings.xml", lines("<sst><si/>", count, "<si><t>"+format+"</t></si>"), []byte("</sst>"))
	const row = `<row r="%d" spans="1:1"><c r="A%[1]d" t="s"><v>%[1]d</v></c></row>`
	add("sheet.xml", lines("<worksheet><sheetData>", count, row), []byte("</sheetData></worksheet>"))
	_ = archive.Close()
	return file.Bytes()
}

// largeFile is sent to a new server. If refusal is set, it must be refused in those words, and leave nothing.
type largeFile struct {
	name    string
	content func() []byte
	send    func(*client.Client, io.ReadSeeker) error
	refusal string
}

func asCodes(req client.CodeImport) func(*client.Client, io.ReadSeeker) error {
	return func(c *client.Client, file io.ReadSeeker) error {
		_, err := c.ImportCodes(background, "pool", file, req)
		return err
	}
}

func asLedger(dryRun bool) func(*client.Client, io.ReadSeeker) error {
	return func(c *client.Client, file io.ReadSeeker) error {
		_, err := c.ImportTickets(background, "s", file, client.TicketImport{DryRun: dryRun})
		return err
	}
}

func largeFiles() []largeFile {
	of := func(header string, count int, format string) func() []byte {
		return func() []byte { return lines(header, count, format) }
	}
	repeated := func(row string, size int) func() []byte {
		return func() []byte { return bytes.Repeat([]byte(row+"\n"), size/(len(row)+1)) }
	}
	workbook := func(count int, format string) func() []byte {
		return func() []byte { return workbookOf(count, format) }
	}
	plain := asCodes(client.CodeImport{})
	longNote := strings.Repeat("x", 2<<20-100)
	return []largeFile{
		{"an xlsx of a million 16-digit texts", workbook(1_000_000, "1%014d0"), plain, ""},
		{"5 million codes in 250 MB", of("code,note\n", 5_000_000, "P%09d,"+strings.Repeat("x", 38)+"\n"),
			asCodes(onlyCodes), ""},
		{"the same in a dry run", of("code,note\n", 5_000_000, "P%09d,"+strings.Repeat("x", 38)+"\n"),
			asCodes(client.CodeImport{Column: "code", DryRun: true}), ""},
		{"120 rows of 2 MiB", of("code,note\n", 120, "P%09d,"+longNote+"\n"), asCodes(onlyCodes), ""},
		{"a ledger of a million rows", of("id,state,note\n", 1_000_000, "T%d,done,a note\n"), asLedger(false), ""},
		{"one of 5 million, in a dry run", of("id,state,note\n", 5_000_000, "T%d,done,a note\n"), asLedger(true), ""},
		{"100 MB of rows of 9 commas", repeated(",,,,,,,,,", 100<<20), plain, "is empty"},
		{"100 MB of rows of a million", repeated(strings.Repeat(",", 1<<20), 100<<20), plain, "is empty"},
		{"the same after a code in each", repeated("A1"+strings.Repeat(",", 1<<20), 100<<20), plain,
			"16384 cells"},
		{"100 million rows", repeated("A", 200<<20), plain, "limit of 5000000 rows"},
		{"an xlsx that unpacks to 300 MB", workbook(300, "%d"+strings.Repeat("x", 1<<20)), plain,
			"once unpacked"},
	}
}

func BenchmarkLargeFiles(b *testing.B) {
	redis := redistest.Start(b)
	fmt.Println("\nLarge files, each sent to a new server that may use 1 GiB")
	for _, file := range largeFiles() {
		redis.Do("flushall", "sync")
		address := redistest.Loopback(redistest.FreePort(b))
		const capped = `ulimit -d 1048576 && exec "$@"`
		server := apitest.Start(b, apitest.Command(mayLoseData(nil), "sh", "-c", capped, "sh",
			apitest.Binary(b), "serve", "--redis", redis.URL(), "--listen", address))
		server.Await("serving")
		c := poolAt(b, "http://"+address)
		_, err := c.CreateSequence(background, "s", wire.SequenceSpec{})
		require.NoError(b, err)
		content := bytes.NewReader(file.content())
		start := time.Now()
		err = file.send(c, content)
		fmt.Printf("  %s: %.1f s\n", file.name, time.Since(start).Seconds())
		if file.refusal == "" {
			require.NoError(b, err)
		} else {
			require.ErrorContains(b, err, file.refusal)
			pool, err := c.Campaign(background, "pool")
			require.NoError(b, err)
			require.Zero(b, pool.Stock)
		}
		atMost("peak MB", peakMegabytes(b, server), 200)
		server.Kill()
	}
}

// poolAt makes the campaign "pool" on a server, and returns a client of it.
func poolAt(b *testing.B, url string) *client.Client {
	c, err := client.New(client.Config{Servers: []string{url}})
	require.NoError(b, err)
	_, err = c.CreateCampaign(background, "pool", wire.CampaignSpec{Codes: "pool"})
	require.NoError(b, err)
	return c
}
