package files

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/logging"

	"unrecall/adapters"
	"unrecall/adapters/adaptertest"
	"unrecall/dev/testenv"
)

// server is SeaweedFS, seen through a client of the test's own.
type server struct {
	*s3.Client
	endpoint string
}

func (s server) options(bucket, prefix string) adapters.Options {
	return adapters.Options{
		URL:  fmt.Sprintf("s3://%s?region=us-east-1&use_path_style=true&endpoint=%s&prefix=%s", bucket, s.endpoint, prefix),
		User: testenv.S3User, Password: testenv.S3Password,
	}
}

// site is a prefix of its own. In all, the versions of a file are joined by " | ", and a delete marker is "deleted".
func (s server) site(t *testing.T, bucket string) (_ site, prefix string) {
	prefix = testenv.Name() + "/"
	return site{
		t: t, options: s.options(bucket, prefix),
		put: func(name, content string) {
			_, err := s.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: aws.String(prefix + name), Body: strings.NewReader(content)})
			must(t, err)
		},
		all: func() map[string]string {
			all := map[string]string{}
			add := func(key *string, content string) {
				name := strings.TrimPrefix(*key, prefix)
				all[name] = strings.TrimPrefix(all[name]+" | "+content, " | ")
			}
			listing, err := s.ListObjectVersions(t.Context(), &s3.ListObjectVersionsInput{Bucket: &bucket, Prefix: &prefix})
			must(t, err)
			for _, marker := range listing.DeleteMarkers {
				add(marker.Key, "deleted")
			}
			for _, v := range listing.Versions {
				out, err := s.GetObject(t.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: v.Key, VersionId: v.VersionId})
				must(t, err)
				content, err := io.ReadAll(out.Body)
				must(t, err)
				must(t, out.Body.Close())
				add(v.Key, string(content))
			}
			return all
		},
	}, prefix
}

func TestBucket(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	endpoint := testenv.S3(t)
	srv := server{endpoint: endpoint, Client: s3.New(s3.Options{
		BaseEndpoint: &endpoint, Region: "us-east-1", UsePathStyle: true, Logger: logging.Nop{},
		Credentials: credentials.NewStaticCredentialsProvider(testenv.S3User, testenv.S3Password, ""),
	})}
	for _, name := range []string{"plain", "versioned", "locked"} {
		_, err := srv.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name, ObjectLockEnabledForBucket: aws.Bool(name == "locked")})
		must(t, err)
	}
	_, err := srv.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: aws.String("versioned"), VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	must(t, err)
	plain := func(t *testing.T) site {
		s, _ := srv.site(t, "plain")
		return s
	}

	h := harness(plain)
	h.Down = func(t *testing.T, address, password string) (adapters.Store, string) {
		s := site{t: t, options: server{endpoint: "http://" + address}.options("plain", "")}
		s.options.Password = password
		return s.open("*"), "*"
	}
	adaptertest.Run(t, h)
	traps(t, plain)
	t.Run("EveryVersionIsSearchedAndGoes", srv.everyVersion)
	t.Run("VersionsSpanPages", srv.versionsSpanPages)
	t.Run("ARewriteKeepsHeadersAndTags", srv.headersAndTags)
	t.Run("ALockedVersionIsRefused", srv.locked)
	t.Run("AServerThatKnowsNoVersions", func(t *testing.T) {
		target, err := url.Parse(endpoint)
		must(t, err)
		behind := httputil.NewSingleHostReverseProxy(target)
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.RawQuery, "version") {
				http.Error(w, "<Error><Code>NotImplemented</Code></Error>", http.StatusNotImplemented)
				return
			}
			behind.ServeHTTP(w, r)
		}))
		defer front.Close()
		s := plain(t)
		s.options.URL = strings.Replace(s.options.URL, endpoint, front.URL, 1)
		s.put("a", "goes")
		s.put("ab", "stays")
		s.lists(s.open("*"), "*", "a", "ab")
		s.deletes(s.open("*"), adapters.Done, "a")
		s.deletes(s.open("*"), adapters.Absent, "a")
		equal(t, "files", s.all(), map[string]string{"ab": "stays"})
		_, err = s.open("*").Catalog(t.Context())
		must(t, err)
	})
	t.Run("NoKeyLeavesThePrefix", func(t *testing.T) {
		other, prefix := srv.site(t, "plain")
		other.put("a", "stays")
		s := plain(t)
		s.put("b", "stays")
		s.deletes(s.open("*"), adapters.Absent, "../"+prefix+"a", "/b", "./b", "")
		equal(t, "files", []map[string]string{other.all(), s.all()}, []map[string]string{{"a": "stays"}, {"b": "stays"}})
	})
	t.Run("AWrongBucketOrPasswordIsNotAnEmptyOne", func(t *testing.T) {
		missing, denied := site{t: t, options: srv.options("absent", "")}, plain(t)
		denied.options.Password = "wrong"
		for want, s := range map[adapters.Code]site{adapters.Missing: missing, adapters.Denied: denied} {
			_, err := s.open("*").Read(t.Context(), "*", []string{"a"})
			if fault, ok := errors.AsType[*adapters.Fault](err); !ok || fault.Code != want {
				t.Errorf("got %v, want a fault of code %s", err, want)
			}
		}
	})
}

func (s server) everyVersion(t *testing.T) {
	at, prefix := s.site(t, "versioned")
	for _, name := range []string{"edited", "edited.his", "hidden", "redacted"} {
		at.put(name, "Ilsa Varnhagen")
		at.put(name, "nobody")
	}
	_, err := s.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: aws.String("versioned"), Key: aws.String(prefix + "hidden")})
	must(t, err)
	store := at.open("*")
	at.lists(store, "*", "edited", "edited.his", "hidden", "redacted")
	for key, r := range at.scan(store, "*") {
		found, unreadable := search(r, "Varnhagen")
		equal(t, key+": found and unreadable", []bool{found, unreadable}, []bool{true, false})
	}
	at.rewrites(store, adapters.Refused, "hidden", accept)
	at.rewrites(store, adapters.Done, "redacted", accept)
	at.deletes(store, adapters.Done, "edited", "hidden")
	equal(t, "versions", at.all(), map[string]string{"edited.his": "nobody | Ilsa Varnhagen", "redacted": "new"})
}

func (s server) versionsSpanPages(t *testing.T) {
	at, prefix := s.site(t, "versioned")
	at.put("a", "stays")
	at.put("b", "Ilsa Varnhagen")
	for range pageSize {
		at.put("b", "")
	}
	at.put("c", "stays")
	at.put("d", "hidden")
	_, err := s.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: aws.String("versioned"), Key: aws.String(prefix + "d")})
	must(t, err)
	store := at.open("*")
	at.lists(store, "*", "a", "b", "c", "d")
	found, _ := search(at.scan(store, "*")["b"], "Varnhagen")
	equal(t, "the oldest version is searched", found, true)
	at.deletes(store, adapters.Done, "b", "d")
	equal(t, "versions", at.all(), map[string]string{"a": "stays", "c": "stays"})
}

func (s server) headersAndTags(t *testing.T) {
	at, prefix := s.site(t, "plain")
	bucket, key := aws.String("plain"), aws.String(prefix+"a")
	_, err := s.PutObject(t.Context(), &s3.PutObjectInput{Bucket: bucket, Key: key, Body: strings.NewReader("old"),
		ContentType: aws.String("text/csv"), Metadata: map[string]string{"original": "Varnhagen.csv"}, Tagging: aws.String("team=sales")})
	must(t, err)
	store := at.open("*")
	at.rewrites(store, adapters.Done, "a", accept)
	found, _ := search(at.scan(store, "*")["a"], "Varnhagen")
	equal(t, "the metadata is kept and searched", found, true)
	head, err := s.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: bucket, Key: key})
	must(t, err)
	equal(t, "type", *head.ContentType, "text/csv")
	tags, err := s.GetObjectTagging(t.Context(), &s3.GetObjectTaggingInput{Bucket: bucket, Key: key})
	must(t, err)
	equal(t, "tags", len(tags.TagSet), 1)
}

func (s server) locked(t *testing.T) {
	at, prefix := s.site(t, "locked")
	_, err := s.PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String("locked"), Key: aws.String(prefix + "a"),
		Body: strings.NewReader("held"), ObjectLockLegalHoldStatus: types.ObjectLockLegalHoldStatusOn})
	must(t, err)
	store := at.open("*")
	at.deletes(store, adapters.Refused, "a")
	at.rewrites(store, adapters.Refused, "a", accept)
	equal(t, "versions", at.all(), map[string]string{"a": "held"})
}
