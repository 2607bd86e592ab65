package mongodb

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"unrecall/adapters"
	"unrecall/dev/testenv"
)

func openTransaction(t *testing.T, s site) {
	s.put("things", command("_id", 1), command("_id", 2), command("_id", 3))
	store := s.open("things")
	writers := store.(adapters.Transactional)
	before, err := writers.Mark(t.Context())
	must(t, err)
	session, err := s.Client().StartSession()
	must(t, err)
	defer session.EndSession(t.Context())
	must(t, session.StartTransaction())
	time.Sleep(2 * time.Millisecond) // the server's clock counts milliseconds
	_, err = s.Collection("things").UpdateByID(mongo.NewSessionContext(t.Context(), session), 1, command("$set", command("text", "late")))
	must(t, err)

	results, err := store.Delete(t.Context(), "things", []string{"1", "2"}, accept)
	must(t, err)
	equal(t, "outcomes", []adapters.Outcome{results[0].Outcome, results[1].Outcome}, []adapters.Outcome{adapters.Busy, adapters.Done})
	after, err := writers.Mark(t.Context())
	must(t, err)
	must(t, writers.AwaitWriters(t.Context(), before))
	isFault(t, writers.AwaitWriters(t.Context(), after), adapters.Timeout, "still open")
	must(t, session.CommitTransaction(t.Context()))
	must(t, writers.AwaitWriters(t.Context(), after))
	s.holds("things", command("_id", 1, "text", "late"), command("_id", 3))
}

func secondary(t *testing.T, s site, member *testenv.MongoServer) {
	s.put("things", command("_id", 1), command("_id", 2))
	o := s.options("things")
	o.URL = member.URL(s.Name()) + "?directConnection=true"
	_, err := open(t, o).Read(t.Context(), "things", []string{"1"})
	isFault(t, err, adapters.Unreachable, "not a primary")

	// The app's URL prefers the secondary, which now falls behind.
	replicating := func(mode string) {
		must(t, member.Client.Database("admin").RunCommand(t.Context(), command("configureFailPoint", "stopReplProducer", "mode", mode)).Err())
	}
	replicating("alwaysOn")
	s.do("insert", "things", "documents", bson.A{command("_id", 3)}, "writeConcern", command("w", 1))
	o.URL, o.Timeout = member.URL(s.Name())+"?replicaSet=test&readPreference=secondary&w=0", 4*time.Second
	store := open(t, o)
	read, err := store.Read(t.Context(), "things", []string{"3"})
	must(t, err)
	equal(t, "documents that only the primary has", len(read), 1)
	_, err = store.Delete(t.Context(), "things", []string{"1"}, accept)
	isFault(t, err, adapters.Timeout, "not confirmed")
	_, err = store.Delete(t.Context(), "things", []string{"1"}, accept) // the retry finds nothing, and must wait all the same
	isFault(t, err, adapters.Timeout, "not confirmed")
	replicating("off")
	o.Timeout = 0
	deletes(t, open(t, o), "things", "1", accept, adapters.Absent)
	s.holds("things", command("_id", 2), command("_id", 3))
}

// certificate returns a file with a certificate that signs itself and its key, and a client's settings that use both.
func certificate(t *testing.T) (string, *tls.Config) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = "test"
	cert, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	both := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	file := filepath.Join(t.TempDir(), "both.pem")
	must(t, os.WriteFile(file, both, 0o600))
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}}
	config.RootCAs.AppendCertsFromPEM(both)
	return file, config
}

func TestTLSAndRights(t *testing.T) {
	t.Parallel()
	file, config := certificate(t)
	s := newSite(t, testenv.MongoDB(t, "--auth", "--tlsMode", "allowTLS", "--tlsCertificateKeyFile", file, "--tlsCAFile", file))
	must(t, s.Client().Database("admin").RunCommand(t.Context(), command("createUser", "root", "pwd", "root", "roles", bson.A{"root"})).Err())
	root, err := mongo.Connect(options.Client().ApplyURI("mongodb://root:root@" + s.server.Address))
	must(t, err)
	defer func() { must(t, root.Disconnect(t.Context())) }()
	s.Database = root.Database(s.Name())
	s.put("things", command("_id", 1), command("_id", 2))
	s.do("createUser", "eraser", "pwd", "hunter2", "roles", bson.A{"read"})

	o := s.options("things")
	o.URL, o.User, o.Password = o.URL+"?tls=true", "eraser", "hunter22"
	_, err = open(t, o).Catalog(t.Context())
	isFault(t, err, adapters.Unreachable, "TLS")
	o.TLS = config
	_, err = open(t, o).Catalog(t.Context())
	isFault(t, err, adapters.Denied, "credentials")

	o.Password = "hunter2"
	store := open(t, o)
	_, err = store.Delete(t.Context(), "things", []string{"1"}, accept)
	isFault(t, err, adapters.Denied, "readWrite")
	findings, err := store.(adapters.Examiner).Examine(t.Context())
	must(t, err)
	if len(findings) != 1 || !findings[0].Blocks || !strings.HasSuffix(findings[0].Problem, "update, remove") {
		t.Errorf("Examine gave %+v", findings)
	}
	s.do("grantRolesToUser", "eraser", "roles", bson.A{"readWrite"})
	findings, err = store.(adapters.Examiner).Examine(t.Context())
	must(t, err)
	equal(t, "findings after the grant", findings, []adapters.Finding{})
	deletes(t, store, "things", "1", accept, adapters.Done)
	s.holds("things", command("_id", 2))

	changes := adapters.Changes{Collections: []string{"things"}}
	steps, err := store.(adapters.Purger).PurgeSteps(t.Context(), changes)
	must(t, err)
	equal(t, "the purge names the role that it lacks", strings.Contains(steps[0].Obstacle, "dbAdmin"), true)
	s.do("grantRolesToUser", "eraser", "roles", bson.A{"dbAdmin"})
	steps, err = store.(adapters.Purger).PurgeSteps(t.Context(), changes)
	must(t, err)
	equal(t, "its obstacle", steps[0].Obstacle, "")
	must(t, steps[0].Run(t.Context()))
}
