package files

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"unrecall/adapters"
)

const pageSize = 500

// unversioned is the id of an object that was written without versioning.
const unversioned = "null"

var errListing = adapters.Faultf(adapters.Failed, nil, "the bucket's listing cannot be followed to its end; check that the server lists as S3 does")

// list visits the current files, and then the files that the app deleted but whose old versions remain. One listing of
// versions would return both, but on SeaweedFS that listing can skip files between pages.
func (b *bucket) list(ctx context.Context, prefix, after string, visit func(f file, inOrder bool) error) error {
	asking, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	versioning, err := b.client.GetBucketVersioning(asking, &s3.GetBucketVersioningInput{Bucket: &b.name})
	if !b.lacksVersions(err) && err != nil {
		return bucketFault(err)
	}
	if err != nil || versioning.Status == "" {
		return b.visible(ctx, prefix, after, func(o *object) error { return visit(o, true) })
	}
	withVersions := func(o *object, inOrder bool) error {
		f, err := b.find(ctx, o.name())
		if f == nil {
			return err
		}
		return visit(f, inOrder)
	}
	if err := b.visible(ctx, prefix, after, func(o *object) error { return withVersions(o, true) }); err != nil {
		return err
	}
	for in := (&s3.ListObjectVersionsInput{Prefix: aws.String(b.root + prefix)}); in != nil && err == nil; {
		var objects map[string]*object
		objects, in, err = b.page(ctx, in)
		for _, o := range objects {
			if err == nil && slices.ContainsFunc(o.versions, func(v version) bool { return v.marker && v.latest }) {
				err = withVersions(o, false)
			}
		}
	}
	return err
}

func (b *bucket) visible(ctx context.Context, prefix, after string, visit func(*object) error) error {
	in := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: aws.String(b.root + prefix), MaxKeys: aws.Int32(pageSize), EncodingType: types.EncodingTypeUrl}
	if after != "" {
		in.StartAfter = aws.String(b.root + after)
	}
	for {
		asking, cancel := context.WithTimeout(ctx, b.timeout)
		out, err := b.client.ListObjectsV2(asking, in)
		if cancel(); err != nil {
			return bucketFault(err)
		}
		keys := decoder{encoding: out.EncodingType}
		for _, listed := range out.Contents {
			key := keys.plain(listed.Key)
			if key == b.root || !strings.HasPrefix(key, *in.Prefix) {
				continue
			}
			only := version{id: aws.String(unversioned), etag: listed.ETag, size: aws.ToInt64(listed.Size), latest: true}
			if b.versionless.Load() {
				only.id = nil
			}
			if err := visit(&object{in: b, key: key, versions: []version{only}}); err != nil {
				return err
			}
		}
		switch truncated, token := aws.ToBool(out.IsTruncated), aws.ToString(out.NextContinuationToken); {
		case keys.err != nil, truncated && (token == "" || token == aws.ToString(in.ContinuationToken)):
			return errListing
		case !truncated:
			return nil
		}
		in.ContinuationToken = out.NextContinuationToken
	}
}

// find returns the object with exactly this name, or nil. It uses a listing, because on a GET some servers turn a/../b
// into b.
func (b *bucket) find(ctx context.Context, name string) (file, error) {
	whole := &object{in: b, key: b.root + name}
	for in := (&s3.ListObjectVersionsInput{Prefix: &whole.key}); in != nil && name != "" && !b.versionless.Load(); {
		objects, next, err := b.page(ctx, in)
		if err != nil && !b.lacksVersions(err) {
			return nil, err
		}
		if o := objects[whole.key]; o != nil {
			whole.versions = append(whole.versions, o.versions...)
		}
		if in = next; next != nil && *next.KeyMarker > whole.key {
			break
		}
	}
	if b.versionless.Load() && name != "" {
		err := b.visible(ctx, name, "", func(first *object) error {
			if first.key == whole.key {
				whole = first
			}
			return io.EOF
		})
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	if len(whole.versions) == 0 {
		return nil, nil
	}
	return whole, nil
}

// lacksVersions reports whether the error means that the server, such as Garage or R2, does not support versions.
func (b *bucket) lacksVersions(err error) bool {
	lacks := status(err) == http.StatusNotImplemented
	if lacks {
		b.versionless.Store(true)
	}
	return lacks
}

// page returns one page of versions by key, and the request for the next if there is one.
func (b *bucket) page(ctx context.Context, in *s3.ListObjectVersionsInput) (map[string]*object, *s3.ListObjectVersionsInput, error) {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	in.Bucket, in.MaxKeys, in.EncodingType = &b.name, aws.Int32(pageSize), types.EncodingTypeUrl
	out, err := b.client.ListObjectVersions(ctx, in)
	if err != nil {
		return nil, nil, bucketFault(err)
	}
	keys := decoder{encoding: out.EncodingType}
	objects := map[string]*object{}
	add := func(key string, v version) {
		if !strings.HasPrefix(key, *in.Prefix) {
			return
		}
		if objects[key] == nil {
			objects[key] = &object{in: b, key: key}
		}
		objects[key].versions = append(objects[key].versions, v)
	}
	for _, v := range out.Versions {
		add(keys.plain(v.Key), version{id: v.VersionId, etag: v.ETag, size: aws.ToInt64(v.Size), latest: aws.ToBool(v.IsLatest)})
	}
	for _, v := range out.DeleteMarkers {
		add(keys.plain(v.Key), version{id: v.VersionId, marker: true, latest: aws.ToBool(v.IsLatest)})
	}
	marker := keys.plain(out.NextKeyMarker)
	stuck := marker == "" || marker == aws.ToString(in.KeyMarker) && aws.ToString(out.NextVersionIdMarker) == aws.ToString(in.VersionIdMarker)
	switch truncated := aws.ToBool(out.IsTruncated); {
	case keys.err != nil, truncated && stuck:
		return nil, nil, errListing
	case truncated:
		return objects, &s3.ListObjectVersionsInput{Prefix: in.Prefix, KeyMarker: &marker, VersionIdMarker: out.NextVersionIdMarker}, nil
	}
	return objects, nil, nil
}

// decoder unescapes the keys in a listing. We request escaped keys, because XML cannot hold every character.
type decoder struct {
	encoding types.EncodingType
	err      error
}

func (d *decoder) plain(key *string) string {
	if d.encoding != types.EncodingTypeUrl {
		return aws.ToString(key)
	}
	plain, err := url.QueryUnescape(aws.ToString(key))
	d.err = errors.Join(d.err, err)
	return plain
}
