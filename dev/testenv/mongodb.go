package testenv

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// MongoServer is a mongod of a test's own.
type MongoServer struct {
	// Address is its host and port, and Dir has its files.
	Address, Dir string
	// Client talks to this server alone.
	Client *mongo.Client

	commandLine []string
	process     *os.Process
}

// URL returns the connection string of one of its databases.
func (m *MongoServer) URL(database string) string { return "mongodb://" + m.Address + "/" + database }

// MongoDB runs a server, with these further arguments, until the test ends.
func MongoDB(t testing.TB, args ...string) *MongoServer {
	t.Helper()
	port := FreePort(t)
	m := &MongoServer{Address: "127.0.0.1:" + port, Dir: t.TempDir()}
	m.commandLine = append([]string{filepath.Join(Extra(t, "mongodb"), "mongod"), "--bind_ip", "127.0.0.1", "--port", port, "--dbpath", m.Dir,
		"--nounixsocket", "--wiredTigerCacheSizeGB", "1", "--setParameter", "diagnosticDataCollectionEnabled=false"}, args...)
	m.run(t)
	var err error
	m.Client, err = mongo.Connect(options.Client().ApplyURI(m.URL("")).SetDirect(true))
	Must(t, err)
	t.Cleanup(func() {
		ended, cancel := context.WithCancel(context.Background())
		cancel()                       // the server has been killed, so there is nothing to wait for
		_ = m.Client.Disconnect(ended) // for the same reason it can fail
	})
	return m
}

func (m *MongoServer) run(t testing.TB) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), m.commandLine[0], m.commandLine[1:]...)
	start(t, cmd, os.Kill, listens(t, m.Address))
	m.process = cmd.Process
}

// Restart kills the server, as a crash would, and starts it again with the same data and address.
func (m *MongoServer) Restart(t testing.TB) {
	t.Helper()
	Must(t, m.process.Kill())
	Eventually(t, "the end of the server", func() bool { return m.process.Kill() != nil })
	m.run(t)
}

// MongoReplicaSet runs a replica set of n servers. The first is the primary, and the others cannot be elected.
func MongoReplicaSet(t testing.TB, n int, args ...string) []*MongoServer {
	t.Helper()
	var servers []*MongoServer
	var members bson.A
	for i := range n {
		servers = append(servers, MongoDB(t, append([]string{"--replSet", "test", "--oplogSize", "50"}, args...)...))
		members = append(members, bson.M{"_id": i, "host": servers[i].Address, "priority": max(0, 1-i)})
	}
	admin := servers[0].Client.Database("admin")
	// With a short timeout, the first election takes a second and not ten.
	config := bson.M{"_id": "test", "members": members, "settings": bson.M{"electionTimeoutMillis": 2000, "heartbeatIntervalMillis": 200}}
	Must(t, admin.RunCommand(t.Context(), bson.M{"replSetInitiate": config}).Err())
	Eventually(t, "the replica set has a primary", func() bool {
		var hello struct{ IsWritablePrimary bool }
		return admin.RunCommand(t.Context(), bson.M{"hello": 1}).Decode(&hello) == nil && hello.IsWritablePrimary
	})
	return servers
}
