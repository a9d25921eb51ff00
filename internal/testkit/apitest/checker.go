package apitest

import (
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/firstcome-go/firstcome/internal/testkit/spec"
)

// checker is a running integration/speccheck. That is a program in another module, so that its OpenAPI library
// stays out of the product's go.mod. It ends when this process does, which closes its input.
type checker struct {
	operations []spec.Operation

	mu       sync.Mutex
	requests *gob.Encoder
	replies  *gob.Decoder
}

// Operations returns every operation of openapi.yaml.
func Operations() []spec.Operation { return sharedChecker().operations }

// sharedChecker serves all the tests of this process.
var sharedChecker = sync.OnceValue(func() *checker {
	c, err := startChecker()
	if err != nil {
		panic(err)
	}
	return c
})

func startChecker() (*checker, error) {
	cmd := exec.Command("go", "run", "./speccheck")
	cmd.Dir = filepath.Join(Root(), "integration")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &checker{requests: gob.NewEncoder(input), replies: gob.NewDecoder(output)}
	if err := c.replies.Decode(&c.operations); err != nil {
		return nil, fmt.Errorf("integration/speccheck did not start: %w", err)
	}
	return c, nil
}

// check returns the ways in which the exchanges break openapi.yaml.
func (c *checker) check(exchanges []spec.Exchange) (faults []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.requests.Encode(exchanges); err != nil {
		return nil, err
	}
	err = c.replies.Decode(&faults)
	return faults, err
}
