package lua_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
)

func TestAScopeOfAnotherFormatIsRefusedAndTheBatchCanBeSentAgain(t *testing.T) {
	t.Parallel()
	refusals := map[string]string{
		"1":   "OLDER",
		"2":   "OLDER",
		"3m":  "OLDER",
		"4":   "FORMAT the stored data has format 4",
		"4m":  "FORMAT the stored data has format 4",
		"300": "FORMAT the stored data has format 300",
	}
	for _, c := range []struct {
		program            lua.Program
		first, write, read codec.Step
	}{
		{lua.Coupon, createCampaign("a"), issue("a", "u"), couponscript.Campaign{Name: "a"}.Step()},
		{lua.Lock, acquire("first", "k"), acquire("second", "l"), lockscript.Inspect{Key: "k"}.Step()},
		{lua.Ticket, initSequence, createTicket("1"), ticketscript.Sequence{}.Step()},
	} {
		t.Run(c.program.Kind, func(t *testing.T) {
			s := newScope(t, c.program)
			s.succeed(c.first)
			stamp, rest, _ := strings.Cut(s.hash("main")["meta"], codec.FieldSeparator)
			require.Equal(t, fmt.Sprint(lua.Format), stamp)

			for other, refusal := range refusals {
				s.set("main", "meta", other+codec.FieldSeparator+rest)
				stored := s.dump()
				_, err := s.send(encode(c.write))
				assert.ErrorContains(t, err, refusal, other)
				s.batches--
				_, err = s.call(s.read, "", encode(c.read))
				assert.ErrorContains(t, err, refusal, other)
				assert.Equal(t, stored, s.dump(), other)
			}
			s.set("main", "meta", stamp+codec.FieldSeparator+rest)
			s.succeed(c.write)
		})
	}
}
