package integration

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// costOfRestoring returns the commands that Redis runs, and the bytes that it sends,
// in the restore of campaigns whose events are interleaved.
func costOfRestoring(t *testing.T, campaigns, couponsEach int) (commands, bytes int) {
	source, target, file := redistest.StartDurable(t), redistest.StartDurable(t), newPath(t)
	st := source.Store()
	issuer := must(coupon.New(st, coupon.Config{}))
	inParallel(campaigns, 32, func(n int) {
		_, _, err := issuer.CreateCampaign(t.Context(), fmt.Sprint("c", n), coupon.CampaignSpec{Stock: 1000})
		check(err)
	})
	inParallel(campaigns*couponsEach, 256, func(n int) {
		request := coupon.Request{User: fmt.Sprint("u", n), Campaigns: []string{fmt.Sprint("c", n%campaigns)}}
		must(issuer.Issue(t.Context(), request))
	})
	check(st.Close())
	tool(t, 0, "backup", "--redis", source.URL(), file)

	output := tool(t, 0, "restore", "--redis", target.URL(), file)
	require.Equal(t, campaigns, strings.Count(output, fmt.Sprintf(": %d checked, 0 problems", couponsEach)))
	stat := func(name string) int { return must(strconv.Atoi(target.Info("Stats", name))) }
	return stat("total_commands_processed"), stat("total_net_output_bytes")
}

func TestARestoreIsLinearInTheNumberOfCampaigns(t *testing.T) {
	t.Parallel()
	fewCommands, fewBytes := costOfRestoring(t, 30, 20)
	manyCommands, manyBytes := costOfRestoring(t, 120, 20)
	t.Logf("commands: %d, then %d; bytes: %d, then %d", fewCommands, manyCommands, fewBytes, manyBytes)
	assert.Less(t, manyCommands, 5*fewCommands, "four times the data")
	assert.Less(t, manyBytes, 5*fewBytes, "four times the data")
}
