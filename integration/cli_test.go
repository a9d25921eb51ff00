package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// shell returns a way to run scripts in a new directory, with firstcome on PATH and a new server to call.
func shell(t *testing.T) func(script string) *apitest.Process {
	redis, dir := redistest.StartDurable(t, "--appendonly", "yes"), t.TempDir()
	env := []string{
		"FIRSTCOME_ADMIN_KEY=an-admin-key-for-tests",
		"FIRSTCOME_REDIS=" + redis.URL(),
		"PATH=" + filepath.Dir(apitest.Binary(t)) + ":" + os.Getenv("PATH"),
	}
	env = append(env, "FIRSTCOME_SERVER="+apitest.Serve(t, env).URL)
	return func(script string) *apitest.Process {
		cmd := apitest.Command(env, "sh", "-ec", script)
		cmd.Dir = dir
		return apitest.Start(t, cmd)
	}
}

func TestThePagesOfCommandsCanBeFollowed(t *testing.T) {
	for _, page := range []string{"running-a-drop.md", "promotions.md", "reservations.md", "work-queue.md"} {
		run := shell(t)
		blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../docs/"+page)), -1)
		require.Greater(t, len(blocks), 1)
		for _, block := range blocks {
			finish(t, run(string(block[1])))
		}
	}
}

func TestPromotionsOnTheCommandLine(t *testing.T) {
	redistest.SkipIfShort(t)
	run := shell(t)
	const daily = " --stock 100 --daily 10:00 --days 2 --from 2090-03-01T00:00+09:00"
	for _, step := range []struct {
		script string
		status int
		output string
	}{
		{`firstcome campaign create 봄맞이 --zone Asia/Soul` + daily, 2, `zone must be .*"Asia/Soul"`},
		{`firstcome campaign create 봄맞이` + daily, 2, `needs --zone`},
		{`TZ=UTC firstcome campaign create 봄맞이 --zone Asia/Seoul` + daily, 0, `\n2 +2090-03-02 01:00:00 UTC .* 100`},
		{`firstcome campaign create p --pool; firstcome campaign list`, 0, `\np {9}sold_out.*\n봄맞이 {4}opens`},
		{`firstcome campaign update 봄맞이 --name 할인 --valid-for 1d`, 0, `(?s)name +할인\n.*valid for +24h`},
		{`firstcome campaign update 봄맞이 --clear valid-for`, 0, `(?s)name +할인\n.*valid for +-`},
		{`firstcome campaign update 봄맞이 --metadata '{a}'`, 2, `JSON object`},
		{`firstcome campaign update 봄맞이`, 2, `give a setting`},
		{`firstcome campaign reduce 봄맞이 101`, 2, `at most 100`},
		{`firstcome campaign delete p`, 2, `will be issued again`},
	} {
		process := run(step.script)
		assert.Equal(t, step.status, process.Wait(), step.script)
		assert.Regexp(t, step.output, process.Output(), step.script)
	}
}

func TestTheCommandLineReportsAndAdvises(t *testing.T) {
	redistest.SkipIfShort(t)
	run := shell(t)
	for _, step := range []struct {
		script string
		status int
		output string
	}{
		{`firstcome version`, 0, `^firstcome \S+ go1`},
		{`firstcome campaign list`, 0, `No campaigns yet`},
		{`firstcome campaign create a`, 2, `--stock`},
		{`firstcome campaign create a --stock 1 --json`, 0, `^\{.*"remaining":1`},
		{`firstcome coupon issue a --user u; firstcome coupon issue a --user v`,
			3, `(?s)a +1 +\w{14} +u +issued.*sold_out`},
		{`firstcome campaign show a --namespace other`, 4, `--namespace`},
		{`FIRSTCOME_ADMIN_KEY=wrong firstcome campaign list`, 5, `Set FIRSTCOME_ADMIN_KEY`},
		{`firstcome campaign list --server http://` + redistest.Loopback(redistest.FreePort(t)), 69, `firstcome serve`},
		{`firstcome campaign delete a`, 2, `its 1 coupons.*--yes`},
		{`firstcome campaign export none -o out.csv || ls -A`, 0, `namespace\.\n$`},
		{`firstcome campaign create p --pool; printf 'A\n1.5E+12\n' | firstcome campaign import p -`,
			3, `(?s)line 2: .*1 added, 0 duplicates, 1 rejected`},
		{`firstcome ticket init s; firstcome ticket claim s`, 4, `(?s)next ticket is T1.*--wait`},
		{`firstcome ticket create s --payload oops`, 2, `must be JSON`},
		{`for n in 1 2 2 3; do firstcome ticket create s --payload $n --fingerprint $n >/dev/null; done; ` +
			`firstcome ticket list s`, 0, `(?s)T1.*T2.*\nT3[^\n]*3\n$`},
		{`firstcome ticket fail s $(firstcome ticket claim s | awk 'NR == 2 { print $1, "--claim", $2 }')`,
			0, `T1 +waiting +default +1`},
		{`firstcome ticket complete s $(firstcome ticket claim s | awk 'NR == 2 { print $1, "--claim", $2 }')`,
			0, `T1 +done`},
		{`firstcome ticket complete s T2 --claim stale`, 76, `lease_lost`},
		{`firstcome ticket cancel s T2; firstcome ticket show s T2`, 0, `T2 +cancelled`},
		{`firstcome ticket export s -o t.csv; firstcome ticket init c; firstcome ticket import c t.csv; ` +
			`firstcome ticket show c`, 0,
			`(?s)1 waiting, 1 done, 0 failed, 1 cancelled.*3 added.*default +1 +0 +1 +0 +1.*T4`},
		{`firstcome ticket purge c --older-than=-720h --yes`, 2, `must not be negative`},
		{`firstcome ticket purge c --older-than 30d --yes`, 0, `^0 purged`},
		{`firstcome ticket purge c --older-than 0s --yes; firstcome ticket audit c`, 0,
			`2 purged\n1 checked, ok: true`},
		{`firstcome campaign create n --stock 0100 --json`, 0, `"stock":100`},
		{`firstcome campaign top-up n 010 --json`, 0, `"stock":110`},
		{`firstcome campaign create x --stock 1,000`, 2, `--stock: "1,000" must be a whole number`},
		{`firstcome campaign create t --stock 1 --opens-at '2099-03-01 10:00+09:00' --json`, 0,
			`"2099-03-01T01:00:00Z"`},
		{`firstcome campaign create x --stock 1 --opens-at '2099-03-01 10:00'`, 2,
			`needs an offset.*2030-03-01T10:00:00\+09:00`},
		{`firstcome ticket init z --start 0089`, 0, `next ticket is T89`},
		{`firstcome ticket init x --prefix ''`, 2, `prefix must not be empty`},
		{`firstcome ticket create 'z ' --queue 'plan ' --label ' a' --label b,c --json`, 0,
			`"labels":\["a","b,c"].*"queue":"plan"`},
		{`firstcome ticket claim z --queue ' '`, 2, `only spaces`},
		{`firstcome campaign export a -o w.xlsx`, 2, `cannot be .xlsx`},
		{`firstcome campaign export a -o w.JSONL; cat w.JSONL`, 0, `^\{"campaign":"a"`},
		{`firstcome ticket export z -o w.tsv; cat w.tsv`, 0, `id\tstate\t`},
		{`firstcome coupon issue n a --user v || firstcome coupon list --user u --state revoked`, 0,
			`(?s)sold_out.*No coupons`},
		{`printf 'No,PIN\n1,AAA1\n2,BBB2\n' | firstcome campaign import p - --column 2 --header --dry-run`, 0,
			`header +line 1\ncolumn +2, headed "PIN"\nfirst +\["AAA1" "BBB2"]\ndry run +2 added`},
		{`printf 'code\nAAA1\nTotal: 1\n' | firstcome campaign import p -`, 2, `line 3, "Total: 1", may be a code, or`},
		{`printf 'code\nAAA1\nTotal: 1\n' | firstcome campaign import p - --skip-odd --dry-run`, 0,
			`(?s)skipped +line 3: "Total: 1".*1 added`},
		{`printf 'Key\nNULL\n' | firstcome campaign import p - --verbatim`, 0, `2 added`},
		{`firstcome campaign withdraw p --code ''`, 2, `is empty`},
		{`firstcome campaign withdraw p --code key --code a; firstcome campaign export p --unissued`, 0,
			`code\r\n"NULL"\r\n\r$`},
		{`firstcome campaign withdraw p --yes -o missing/left.csv`, 1, `no such file`},
		{`firstcome campaign withdraw p --yes --key k -o left.csv; cat left.csv`, 0,
			`(?s)^1 withdrawn\n.code\r\n"NULL"\r\n\r$`},
		{`firstcome campaign withdraw p --yes --key k --format jsonl`, 0, `^\{"code":"NULL","verbatim":true\}\n$`},
		{`firstcome campaign withdraw p --yes --key k --json`, 0, `"codes":\["NULL"\]`},
		{`v=$(firstcome campaign show n | awk '$1 == "version" { print $2 }')
			firstcome campaign update n --name first --if-version "$v"
			firstcome campaign update n --name second --if-version "$v"`, 3, `(?s)first.*stale`},
	} {
		p := run(step.script)
		assert.Equal(t, step.status, p.Wait(), step.script)
		assert.Regexp(t, step.output, p.Output(), step.script)
	}
	follower := run(`exec firstcome events --follow`)
	finish(t, run(`firstcome campaign delete a --yes`))
	follower.Await("campaign.deleted")
	follower.Signal(syscall.SIGINT)
	finish(t, follower)
}
