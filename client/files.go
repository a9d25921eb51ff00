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
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		c.err = failure(fault.Invalid, "the file must allow seeking, so that it can be sent again", err)
	}
	var previous *sending
	c.bodyType, c.body = "application/octet-stream", func() (io.Reader, error) {
		if previous != nil {
			<-previous.closed // the transport may read on after a call has returned
		}
		previous = &sending{Reader: file, closed: make(chan struct{})}
		_, err := file.Seek(start, io.SeekStart)
		return previous, err
	}
	return c.long()
}

type sending struct {
	io.Reader
	once   sync.Once
	closed chan struct{}
}

func (s *sending) Close() error {
	s.once.Do(func() { close(s.closed) })
	return nil
}

// download copies an export and returns its number of rows. It is not retried once it has begun.
func (client *Client) download(ctx context.Context, c *call, w io.Writer) (rows int64, err error) {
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
