package lua_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// longEntry is that of a user with coupons in 5,000 campaigns.
func longEntry() string {
	var entry strings.Builder
	for gen := range 5000 {
		fmt.Fprintf(&entry, ",%d:1:1", 100+gen)
	}
	return entry.String()
}

func issueTo(user, code string) codec.Step {
	return couponscript.Issue{Phase: engine.Arrive, Names: []string{"a"}, User: user, Codes: code}.Step()
}

func TestScriptsRewriteOnlyAFewLongEntriesEach(t *testing.T) {
	t.Parallel()
	const users, few = 32, 8
	s, entry := newScope(t, lua.Coupon), longEntry()
	s.succeed(couponscript.Create{Name: "a", Stock: users}.Step())
	var revocations []codec.Step
	for n := range users {
		s.set("users", fmt.Sprint(n), entry)
		code := fmt.Sprint("CODE", n)
		s.succeed(issueTo(fmt.Sprint(n), code))
		revocations = append(revocations, couponscript.Revoke{Keys: []string{code}, RestoreLimit: true}.Step())
	}
	for len(revocations) > 0 {
		words := s.answered(revocations)
		assert.LessOrEqual(t, len(words), few)
		assert.Subset(t, []string{"ok"}, words)
		revocations = revocations[len(words):]
	}

	s.succeed(couponscript.Delete{Name: "a"}.Step())
	s.succeed(couponscript.Reap{Limit: 256}.Step())
	assert.GreaterOrEqual(t, len(s.hash("coupons")), users-few)
	s.settle()
	assert.Empty(t, s.hash("coupons"))
	for user, stored := range s.hash("users") {
		assert.Equal(t, len(entry), len(stored), user)
	}
}

func TestNeighbouringRequestsOfAUserReadTheirEntryOnce(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := newBuild(t, lua.Coupon).scope(t, server.Client, newClock(), "default")
	s.succeed(couponscript.Create{Name: "a", Stock: 100}.Step())
	s.set("users", "regular", longEntry())
	var issues []codec.Step
	for n := range 100 {
		issues = append(issues, issueTo("regular", fmt.Sprint("CODE", n)))
	}
	work := server.WorkOf(func() { s.succeed(issues...) })
	assert.Less(t, work.MostFields, len(issues)+20, "one for each code, and a few")
}
