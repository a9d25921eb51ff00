package api

import (
	"errors"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// unmarshalWave refuses a wave with no stock, which would otherwise be taken for one with a stock of 0.
func unmarshalWave(value []byte, wave *wire.Wave) error {
	const absent = math.MinInt64
	wave.Stock = absent
	if err := json.Unmarshal(value, wave, strict, json.WithUnmarshalers(valueReaders)); err != nil {
		// Its position is within the wave, and would hide the body's field.
		if advice, ok := errors.AsType[typed.Error](err); ok {
			return "has a time that " + advice
		}
		return errWave
	}
	if wave.Stock == absent {
		return errWave
	}
	return nil
}

const errWave = typed.Error("must each have opens_at, closes_at, a whole number as stock, and nothing else")

func (x *exchange) daily(given *wire.Daily) *coupon.Daily {
	if given == nil {
		return nil
	}
	if *given == (wire.Daily{}) {
		x.note(fault.Field("daily", "needs at, zone, days and stock"))
	}
	return &coupon.Daily{
		At: given.At, Until: given.Until, Zone: given.Zone, Days: given.Days, Stock: given.Stock, From: given.From,
	}
}
