package api

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// A file may take as long as it needs, but must move at least this often.
const transferStall = 30 * time.Second

// upload returns the request's file: its body, or the one part of a form.
func (x *exchange) upload() io.Reader {
	r := &x.request
	if r.gin.Request.ContentLength > importfile.MaxBytes {
		r.note(fault.Oversize("file", importfile.MaxBytes))
	}
	body := io.Reader(uploadReader{r, r.limitedBody(importfile.MaxBytes)})
	kind, params, _ := mime.ParseMediaType(r.gin.GetHeader("Content-Type"))
	if kind != "multipart/form-data" || r.err != nil {
		return body
	}
	form := multipart.NewReader(body, params["boundary"])
	part, err := form.NextPart()
	if err != nil || part.FileName() == "" {
		r.note(errNotOnlyPart)
		return nil
	}
	return uploadReader{r, onlyPart{part, form}}
}

var errNotOnlyPart = fault.Field("file", "must be the form's only part; settings go in the query")

// onlyPart fails at its end if the form goes on, as what follows may be dry_run or a second file.
// An import reads its whole file before it changes anything.
type onlyPart struct {
	part *multipart.Part
	form *multipart.Reader
}

func (o onlyPart) Read(p []byte) (int, error) {
	n, err := o.part.Read(p)
	if errors.Is(err, io.EOF) {
		if _, nextErr := o.form.NextPart(); nextErr == nil {
			return n, errNotOnlyPart
		}
	}
	return n, err
}

type uploadReader struct {
	request *request
	io.Reader
}

func (u uploadReader) Read(p []byte) (int, error) {
	_ = u.request.control().SetReadDeadline(time.Now().Add(transferStall))
	n, err := u.Reader.Read(p)
	// Left in place, the deadline would cancel the request during the work that follows.
	if err == nil || errors.Is(err, io.EOF) {
		_ = u.request.control().SetReadDeadline(time.Time{})
	}
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known && !errors.Is(err, io.EOF) {
		err = readError(err)
	}
	return n, err
}

func (r *request) control() *http.ResponseController {
	return http.NewResponseController(r.gin.Writer)
}

var exportTypes = map[string]string{table.CSV: "text/csv; charset=utf-8", table.JSONLines: "application/jsonl"}

// export streams a file. If that fails after its first bytes, the connection is
// broken, so that no client can take the part for the whole.
func (x *exchange) export(name, format string, write func(io.Writer) (int64, error)) error {
	for _, paging := range []string{"cursor", "limit"} {
		if x.query(paging) != "" {
			x.note(fault.Field(paging, "is for pages, and an export is whole"))
		}
	}
	if err := cmp.Or(x.err, x.pass.enter(bulk)); err != nil {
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
		// Middleware around a mounted API may swallow the panic. The deadline still keeps the reply from ending well.
		_ = x.control().SetWriteDeadline(time.Now())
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
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": w.name + "." + w.format})
		w.x.gin.Header("Content-Disposition", disposition)
		w.x.gin.Header("X-Content-Type-Options", "nosniff")
		w.x.gin.Header("Trailer", "Firstcome-Rows")
		w.x.gin.Writer.WriteHeaderNow()
	}
}

func (w *exportWriter) Write(p []byte) (int, error) {
	w.start()
	return w.x.gin.Writer.Write(p)
}
