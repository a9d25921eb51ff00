package lua_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/lua"
)

func TestAPollThatFindsACampaignDeletedTakesBackALostGrant(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Coupon)
	prepare := couponscript.Prepare{
		Phase: engine.Poll, Names: []string{"a", "b"}, Wait: time.Minute, User: "u", Receipt: "r",
		Codes: codec.List([]string{"A", "B"}), Secret: "s", TTL: time.Minute,
	}.Step()
	s.succeed(createCampaign("a"), createCampaign("b"), prepare)
	s.succeed(couponscript.Delete{Name: "a"}.Step())

	assert.Equal(t, []string{"not_found"}, wordsOf(s.run(prepare)))
	b := couponscript.ReadCampaignView(firstPart(s.look(couponscript.Campaign{Name: "b"}.Step())))
	assert.Zero(t, b.Issued)
	assert.Zero(t, b.Pending)
}
