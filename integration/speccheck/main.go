// Speccheck checks the HTTP traffic of tests against openapi.yaml. Package apitest starts it, and package spec
// describes what they say to each other.
package main

import (
	"encoding/gob"
	"errors"
	"io"
	"log"
	"os"

	"github.com/firstcome-go/firstcome/internal/testkit/spec"
)

func main() {
	if err := serve(gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)); err != nil {
		log.Fatal("speccheck: ", err)
	}
}

func serve(requests *gob.Decoder, replies *gob.Encoder) error {
	// Its working directory is that of its module.
	d, err := load("../api/openapi.yaml")
	if err != nil {
		return err
	}
	if err := replies.Encode(d.summaries()); err != nil {
		return err
	}
	for {
		var exchanges []spec.Exchange
		err := requests.Decode(&exchanges)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var faults []string
		for _, exchange := range exchanges {
			if err := d.check(exchange); err != nil {
				faults = append(faults, exchange.Method+" "+exchange.URL+": "+err.Error())
			}
		}
		if err := replies.Encode(faults); err != nil {
			return err
		}
	}
}
