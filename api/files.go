package api

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// A file may take as long as it needs, but must move at least this often.
const transferStall = 30 * time.Second

// upload returns the request's file: its body, or the first file of a form.
// Only the named parameters are allowed, as a misspelt dry_run would import for real.
func (x *exchange) upload(parameters ...string) io.Reader {
	x.queries("")
	for name := range x.values {
		if !slices.Contains(parameters, name) {
			x.note(fault.Field(name, "is not a parameter of this route"))
		}
	}
	if x.gin.Request.ContentLength > table.MaxFileBytes {
		x.note(fault.Oversize("file", table.MaxFileBytes))
	}
	body := io.Reader(uploadReader{x, x.limitedBody(table.MaxFileBytes)})
	kind, params, _ := mime.ParseMediaType(x.gin.GetHeader("Content-Type"))
	if kind != "multipart/form-data" || x.err != nil {
		return body
	}
	part, err := multipart.NewReader(body, params["boundary"]).NextPart()
	if err != nil || part.FileName() == "" {
		x.note(fault.Field("file", "must be the form's first part; settings go in the query"))
		return nil
	}
	return uploadReader{x, part}
}

type uploadReader struct {
	x *exchange
	io.Reader
}

func (r uploadReader) Read(p []byte) (int, error) {
	_ = r.x.control().SetReadDeadline(time.Now().Add(transferStall))
	n, err := r.Reader.Read(p)
	// Left in place, the deadline would cancel the request during the work that follows.
	if err == nil || errors.Is(err, io.EOF) {
		_ = r.x.control().SetReadDeadline(time.Time{})
	}
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known && !errors.Is(err, io.EOF) {
		err = readError(err)
	}
	return n, err
}

func (x *exchange) control() *http.ResponseController {
	return http.NewResponseController(x.gin.Writer)
}

var exportTypes = map[string]string{table.CSV: "text/csv; charset=utf-8", table.JSONLines: "application/jsonl"}

// export streams a file. If that fails after its first bytes, the connection is
// broken, so that no client can take the part for the whole.
func (x *exchange) export(name, format string, write func(io.Writer) (int64, error)) error {
	if err := cmp.Or(x.err, x.enter(bulk)); err != nil {
		return err
	}
	w := &exportWriter{x: x, name: name, format: format}
	rows, err := write(w)
	switch {
	case err != nil && !w.started:
		return err
	case err != nil:
		x.outcome = fault.From(err).Code
		x.server.logFailure("an export was cut short", x.route, err.Error())
		panic(http.ErrAbortHandler)
	}
	w.start()
	x.gin.Header("Firstcome-Rows", strconv.FormatInt(rows, 10))
	return nil
}

type exportWriter struct {
	x            *exchange
	name, format string
	started      bool
}

func (w *exportWriter) start() {
	if !w.started {
		w.started = true
		w.x.gin.Header("Content-Type", exportTypes[w.format])
		w.x.gin.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": w.name + "." + w.format}))
		w.x.gin.Header("X-Content-Type-Options", "nosniff")
		w.x.gin.Header("Trailer", "Firstcome-Rows")
		w.x.gin.Writer.WriteHeaderNow()
	}
}

func (w *exportWriter) Write(p []byte) (int, error) {
	w.start()
	return w.x.gin.Writer.Write(p)
}
