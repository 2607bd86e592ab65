package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"unrecall/internal/cases"
	"unrecall/internal/receipt/audit"
	"unrecall/internal/receipt/audit/audittest"
	"unrecall/internal/receipt/evidence"
)

// checkFixture is a log of two cases under the key "a", in a directory with the bundle of the first
// and a config, log.yaml. The environment has no key.
type checkFixture struct {
	*testing.T
	pool *pgxpool.Pool
	key  audit.PublicKey
}

func newCheckFixture(t *testing.T) checkFixture {
	f := checkFixture{T: t, pool: audittest.Pool(t)}
	t.Chdir(t.TempDir())
	for _, name := range []string{"UNRECALL_KEY", "UNRECALL_OLD_KEYS", "UNRECALL_CONFIG"} {
		t.Setenv(name, "")
	}
	log := audit.New(f.pool, audittest.Ring(t, "a"))
	f.key = log.Keys()[0]
	for _, name := range []string{"one", "two"} {
		if _, err := log.Append(t.Context(), name+"/r", fmt.Appendf(nil, `{"format": 1, "case": %q, "state": "erased"}`, name)); err != nil {
			t.Fatal(err)
		}
	}
	f.export(log, "bundle")
	f.put("log.yaml", fmt.Sprintf("casefile: {url: %q}\ndestinations: {graph: {kind: neo4j, url: 'bolt://127.0.0.1:1'}}\n", f.pool.Config().ConnString()))
	return f
}

func (f checkFixture) export(log *audit.Log, dir string) {
	f.Helper()
	if _, err := evidence.Write(f.Context(), dir, evidence.Bundle{Log: log, EntryID: "one/r", Histories: map[string][]byte{"r": []byte("{}")}}); err != nil {
		f.Fatal(err)
	}
}

func (f checkFixture) put(name, text string) {
	f.Helper()
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		f.Fatal(err)
	}
}

// check runs the command, and returns its output and error, which must hold want.
func (f checkFixture) check(args string, exit int, want string) string {
	f.Helper()
	var out bytes.Buffer
	cmd := newRootCommand(&app{})
	cmd.SetOut(&out)
	cmd.SetArgs(append([]string{"check"}, strings.Fields(args)...))
	got := 0
	if err := cmd.ExecuteContext(f.Context()); err != nil {
		got = 1
		if _, bad := errors.AsType[cases.InputError](err); bad {
			got = 2
		}
		out.WriteString(err.Error())
	}
	if got != exit || !strings.Contains(out.String(), want) {
		f.Errorf("check %s: exit %d, want %d with %q:\n%s", args, got, exit, want, &out)
	}
	return out.String()
}

func TestCheckTrustsOnlyTheKeysItIsGiven(t *testing.T) {
	f := newCheckFixture(t)
	const trusted, untrusted = "by a key that you trust.", "not signed by a key that you trust"
	other := string(audit.PublicKeys(audittest.Ring(t, "b"))[0])

	f.check("bundle", 0, "NOT confirmed")
	f.check("bundle --json", 0, `"signer_confirmed"`)
	f.check("bundle --key "+string(f.key), 0, f.key.Fingerprint())
	f.check("bundle --key "+other, 1, untrusted)
	f.put("keys", other+"\r\n"+string(f.key)+"\r\n")
	f.check("bundle --key keys", 0, trusted)

	t.Setenv("PUBLIC", string(f.key))
	f.put("unrecall.yaml", "casefile: {url: '${UNSET}'}\nevidence: {public_keys: ['${PUBLIC}']}\n")
	f.check("bundle", 0, trusted)
	f.put("unrecall.yaml", "evidence: {public_keys: "+other+"}\n")
	f.check("bundle", 1, untrusted)
	t.Setenv("UNRECALL_KEY", audittest.Secret("a"))
	f.check("bundle", 0, trusted)
	f.check("bundle --key "+other, 1, untrusted)

	f.put("bundle/history-r.json", "{ }")
	f.check("bundle", 1, `"history-r.json" has been changed`)
}

func TestCheckRefusesBadInput(t *testing.T) {
	f := newCheckFixture(t)
	f.put("empty", "")
	f.put("slip.yaml", "evidence: {public_key: x}\n")
	for args, want := range map[string]string{
		"": "give one", "bundle --log": "give one", "bundle --since x": "go with --log", "absent": "not a directory",
		"bundle --key empty": "takes a public key", "bundle --key unrecall+x": "not a public key", "bundle --key=": "takes a public key",
		"bundle --config absent.yaml": "absent.yaml", "bundle --config slip.yaml": "unknown key",
		"--log --config log.yaml": "no key", "--log --since absent --key " + string(f.key): "--since",
	} {
		f.check(args, 2, want)
	}
	if secret := audittest.Secret("a"); strings.Contains(f.check("bundle --key "+secret, 2, "public key"), secret) {
		t.Error("the error quotes the secret")
	}
}

func TestCheckLogSeesTruncationAndChange(t *testing.T) {
	f := newCheckFixture(t)
	const log = "--log --config log.yaml "
	f.check(log+"--key "+string(f.key), 0, "Entries      2")
	t.Setenv("UNRECALL_KEY", audittest.Secret("a"))
	f.put("report", f.check(log+"--save saved", 0, string(f.key)))
	var result struct{ Checkpoint string }
	if err := json.Unmarshal([]byte(f.check(log+"--json", 0, f.key.Fingerprint())), &result); err != nil {
		t.Fatal(err)
	}
	f.put("from-json", result.Checkpoint)
	earlier := []string{"saved", "report", "from-json", "bundle"}
	for _, since := range earlier {
		f.check(log+"--since "+since, 0, "still holds")
	}

	audittest.Tamper(t, f.pool, `DELETE FROM audit_log WHERE position = 1`)
	f.check(log, 0, "would not show")
	f.check(log+"--since saved --save saved", 1, "cut from 2 entries to 1")
	for _, since := range earlier {
		f.check(log+"--since "+since, 1, "cut from 2 entries to 1")
	}
	audittest.Tamper(t, f.pool, `UPDATE audit_log SET entry = '{}'`)
	f.check(log, 1, "entry 1 is not what was signed")
}

func TestCheckAcrossARotation(t *testing.T) {
	f := newCheckFixture(t)
	t.Setenv("UNRECALL_KEY", audittest.Secret("b"))
	t.Setenv("UNRECALL_OLD_KEYS", audittest.Secret("a"))
	f.check("bundle", 0, "intact")
	f.check("--log --config log.yaml", 0, "has not signed it yet")
	if err := audit.New(f.pool, audittest.Ring(t, "b", "a")).Rotate(t.Context()); err != nil {
		t.Fatal(err)
	}

	t.Setenv("UNRECALL_OLD_KEYS", "")
	f.check("bundle", 1, "--log --since bundle")
	f.check("--log --config log.yaml --since bundle", 0, "Earlier key  "+string(f.key))
	f.check("bundle --key "+string(f.key), 0, "intact")
	f.export(audit.New(f.pool, audittest.Ring(t, "b")), "again")
	f.check("again", 0, "intact")
}
