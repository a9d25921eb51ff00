package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
)

const (
	forgetReplicasPath     = "/v1/forget-replicas"
	tooFewAcks, notDurable = "too_few_acks", "not_durable"
)

var primaryAlarms = alarmSource{names: []string{tooFewAcks, notDurable}, find: findRefusingPrimaries}

func findRefusingPrimaries(ctx context.Context, st *store.Store) (found []wire.Alarm, _ error) {
	primaries, err := (*engine.Engine)(st).Refusals(ctx)
	for _, primary := range primaries {
		raise := func(name string, refusal *fault.Error) {
			message := "Writes of coupons and tickets are refused: " + refusal.Message
			found = append(found, wire.Alarm{Name: name, Subject: primary.Address, Critical: true, Message: message})
		}
		if primary.TooFewAcks != nil {
			raise(tooFewAcks, primary.TooFewAcks)
		}
		if primary.Unfit != nil && errors.Is(primary.Unfit, fault.NotDurable) {
			raise(notDurable, primary.Unfit)
		}
	}
	return found, err
}

func forgetReplicas(x *exchange) error {
	forgotten, err := x.server.store.ForgetReplicas(x)
	if forgotten > 0 {
		x.server.config.Logger.Warn("replicas were forgotten", "by", x.name, "count", forgotten)
		x.server.alarms.outdate()
	}
	return reply(x, http.StatusOK, wire.ForgottenReplicas{Forgotten: forgotten}, err)
}
