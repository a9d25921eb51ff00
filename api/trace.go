package api

import (
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// startSpan begins a request's span, dated from its arrival. It comes after admission, which finds out who is calling.
func (x *exchange) startSpan(arrived time.Time) (span *telemetry.Span) {
	if x.route.class == probe {
		return nil
	}
	x.Context, span = telemetry.StartServing(x.Context, telemetry.Arrival{
		Request: x.gin.Request, Route: x.route.path, At: arrived, IsTrusted: x.role > shopper,
	})
	return span
}

func (x *exchange) endSpan(span *telemetry.Span, aborted bool) {
	status := x.gin.Writer.Status()
	// Admission that turns a request away is doing its job, whatever the status.
	isFailure := aborted || status >= http.StatusInternalServerError && !x.pass.turnedAway
	// A caller that hangs up is given an error, which nobody reads. Any outage behind that is in the call's own span.
	if (aborted || status >= http.StatusBadRequest) && x.Err() != nil {
		span.EndServing(status, "cancelled", false)
		return
	}
	span.EndServing(status, x.outcome, isFailure)
}
