package redis

import (
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

// refusals map the first words of a Redis error to a safe message. The rest of the error is never shown, as it may
// quote a key.
var refusals = []struct {
	words []string
	code  adapters.Code
	hint  string
}{
	{[]string{"NOAUTH", "WRONGPASS", "AUTH"}, adapters.Denied, "Redis refused the credentials; check the destination's user and password"},
	{[]string{"NOPERM", "EXECABORT Transaction discarded because of: NOPERM"}, adapters.Denied, "the Redis user lacks a right to a command or a key; `starter doctor` prints the rule to add"},
	{[]string{"READONLY"}, adapters.Denied, "the Redis server is a replica; give the primary's address"},
	{[]string{"DB index", "SELECT is not allowed"}, adapters.Missing, "Redis has no database of that number, and a Redis cluster has only 0; check the URL"},
	{[]string{"unknown command"}, adapters.Unsupported, "the server lacks a command that is needed; use Redis 6.2 or later, with no command renamed"},
	{[]string{"LOADING", "BUSY", "MASTERDOWN", "CLUSTERDOWN", "max number of clients"}, adapters.Unreachable, "Redis is starting, busy or failing over; wait, or check its log"},
	{[]string{"MOVED", "ASK", "TRYAGAIN"}, adapters.Failed, reshardingHint},
	{[]string{"OOM", "MISCONF", "NOREPLICAS"}, adapters.Failed, "Redis is refusing writes; check its memory, disk and replicas"},
}

const reshardingHint = "the Redis cluster is moving keys between nodes, or has slots that no node serves; let it settle, or run `redis-cli --cluster check`"

func fault(err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*adapters.Fault](err); ok {
		return f
	}
	if _, ok := errors.AsType[goredis.Error](err); ok {
		for _, r := range refusals {
			if slices.ContainsFunc(r.words, func(word string) bool { return goredis.HasErrorPrefix(err, word) }) {
				return adapters.Faultf(r.code, err, "%s", r.hint)
			}
		}
		return adapters.Faultf(adapters.Failed, err, "Redis refused a command; its INFO errorstats and ACL LOG will say why")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return adapters.Faultf(adapters.Denied, err, "Redis's certificate is not trusted; check the host name, and give its authority as tls.ca")
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return adapters.Faultf(adapters.Timeout, err, "Redis did not answer in time; check that it can be reached, or raise the destination's timeout")
	}
	return adapters.Faultf(adapters.Unreachable, err, "no connection to Redis; check that it is running, and the destination's url and tls")
}

func moved(err error) bool     { return goredis.HasErrorPrefix(err, "MOVED") }
func wrongType(err error) bool { return goredis.HasErrorPrefix(err, "WRONGTYPE") }

func crossSlot(err error) bool {
	return goredis.HasErrorPrefix(err, "CROSSSLOT") || goredis.IsExecAbortError(err) && strings.Contains(err.Error(), "CROSSSLOT")
}

var errReplica = adapters.Faultf(adapters.Denied, nil, "the Redis server is a replica, which may lack the latest keys; give the primary's address as the url")

var errOldSearch = adapters.Faultf(adapters.Unsupported, nil,
	"RediSearch 1 keeps the words of a deleted or rewritten key in its index; remove them with FT.DEL, or move to RediSearch 2")

var errUnexpected = adapters.Faultf(adapters.Unsupported, nil, "the server's reply is not one that Redis gives; connect to Redis itself, not to a proxy")
