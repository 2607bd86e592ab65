package truth

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

// documents is the app's collection in MongoDB.
type documents struct{ *mongo.Collection }

func openDocuments(address string) (documents, error) {
	u, err := url.Parse(address)
	if err != nil {
		return documents{}, err
	}
	// A write that was confirmed must outlast a crash.
	client, err := mongo.Connect(options.Client().ApplyURI(address).SetWriteConcern(writeconcern.Journaled()))
	if err != nil {
		return documents{}, err
	}
	return documents{client.Database(u.Path[1:]).Collection("profiles")}, nil
}

// add puts the text inside a list, so that a rewrite has a nested value to rebuild.
func (d documents) add(ctx context.Context, r *Record) error {
	_, err := d.InsertOne(ctx, bson.M{"_id": r.ID, "owner": r.Owner, "parts": bson.A{r.Text()}})
	return err
}

func (d documents) edit(ctx context.Context, id, owner, text string, extend bool) (found bool, err error) {
	pieces := bson.A{text}
	if extend {
		pieces = bson.A{bson.M{"$first": "$parts"}, " ", text}
	}
	done, err := d.UpdateByID(ctx, id, bson.A{bson.M{"$set": bson.M{"owner": owner, "parts": bson.A{bson.M{"$concat": pieces}}}}})
	return err == nil && done.MatchedCount == 1, err
}

func (d documents) read(ctx context.Context, into Snapshot) error {
	cursor, err := d.Find(ctx, bson.M{})
	if err != nil {
		return err
	}
	var all []struct {
		ID    string `bson:"_id"`
		Owner string
		Parts [1]string
	}
	err = cursor.All(ctx, &all)
	for _, doc := range all {
		into[Key{Document, doc.ID}] = Stored{Owner: doc.Owner, Text: doc.Parts[0]}
	}
	return err
}

// messages is the app's table in MySQL.
type messages struct{ *sql.DB }

func openMessages(address string) (messages, error) {
	u, err := url.Parse(address)
	if err != nil {
		return messages{}, err
	}
	db, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s?clientFoundRows=true", u.User, u.Host, u.Path))
	return messages{db}, err
}

func (m messages) create(ctx context.Context) error {
	_, err := m.ExecContext(ctx, "CREATE TABLE messages (id varchar(36) PRIMARY KEY, owner varchar(36), content text NOT NULL)")
	return err
}

func (m messages) add(ctx context.Context, r *Record) error {
	_, err := m.ExecContext(ctx, "INSERT INTO messages VALUES (?, ?, ?)", r.ID, r.Owner, r.Text())
	return err
}

func (m messages) edit(ctx context.Context, id, owner, text string, extend bool) (found bool, err error) {
	done, err := m.ExecContext(ctx, "UPDATE messages SET owner = ?, content = CONCAT(IF(?, CONCAT(content, ' '), ''), ?) WHERE id = ?", owner, extend, text, id)
	if err != nil {
		return false, err
	}
	rows, err := done.RowsAffected()
	return rows == 1, err
}

func (m messages) read(ctx context.Context, into Snapshot) (err error) {
	rows, err := m.QueryContext(ctx, "SELECT id, coalesce(owner, ''), content FROM messages")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		key, stored := Key{Kind: Message}, Stored{}
		if err := rows.Scan(&key.ID, &stored.Owner, &stored.Text); err != nil {
			return err
		}
		into[key] = stored
	}
	return rows.Err()
}
