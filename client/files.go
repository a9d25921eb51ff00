package client

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// withFile sends a file, from its present position on every attempt.
func (c *call) withFile(file io.ReadSeeker) *call {
	if file == nil {
		c.err = fault.Field("file", "must not be nil")
		return c
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		c.err = failure(fault.Invalid, "the file must allow seeking, so that it can be sent again", err)
	}
	c.bodyType, c.body = "application/octet-stream", func() (io.Reader, error) {
		c.file.stop()
		c.file = &sending{file: file}
		_, err := file.Seek(start, io.SeekStart)
		return c.file, err
	}
	return c.long()
}

// sending is one attempt's view of a file. The transport may read on after its
// attempt is over, and must not take bytes from whoever uses the file next.
type sending struct {
	mu   sync.Mutex
	file io.Reader
}

func (s *sending) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return 0, io.ErrClosedPipe
	}
	return s.file.Read(p)
}

func (s *sending) stop() {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.file = nil
	}
}

// download copies an export and returns its number of rows. It is not retried once it has begun.
func (client *Client) download(ctx context.Context, c *call, w io.Writer) (rows int64, err error) {
	if w == nil {
		return 0, fault.Field("writer", "must not be nil")
	}
	c.long().consume = func(response *http.Response) error {
		if _, err := io.Copy(w, response.Body); err != nil {
			return final(failure(fault.Unavailable, "the export was cut short", err))
		}
		if rows, err = strconv.ParseInt(response.Trailer.Get("Firstcome-Rows"), 10, 64); err != nil {
			rows = -1 // a proxy has dropped the trailer
		}
		return nil
	}
	if err := client.run(ctx, c); err != nil {
		return 0, err
	}
	return rows, nil
}

func flag(set bool) string {
	if set {
		return "true"
	}
	return ""
}
