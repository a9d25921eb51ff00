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
// It allows no unknown parameter, as one that was meant for dry_run would import for real.
func (x *exchange) upload() io.Reader {
	r := &x.request
	for name := range r.values {
		if !slices.Contains(queryParameters()[x.route.name()], name) {
			r.note(fault.Field(name, "is not a parameter of this route"))
		}
	}
	if r.gin.Request.ContentLength > table.MaxFileBytes {
		r.note(fault.Oversize("file", table.MaxFileBytes))
	}
	body := io.Reader(uploadReader{r, r.limitedBody(table.MaxFileBytes)})
	kind, params, _ := mime.ParseMediaType(r.gin.GetHeader("Content-Type"))
	if kind != "multipart/form-data" || r.err != nil {
		return body
	}
	part, err := multipart.NewReader(body, params["boundary"]).NextPart()
	if err != nil || part.FileName() == "" {
		r.note(fault.Field("file", "must be the form's first part; settings go in the query"))
		return nil
	}
	return uploadReader{r, part}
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
