package files

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
	"unrecall/adapters/internal/result"
)

// The fields that only an object has.
const (
	fieldMetadata = "metadata" // the app's own headers, which often hold the name that a file was uploaded under
	fieldEarlier  = "earlier"  // the versions before the latest
)

// object is a key in a bucket, with all its versions.
type object struct {
	in       *bucket
	key      string
	versions []version
	// head is the S3 response from which the object's latest version was read.
	head *s3.GetObjectOutput
}

type version struct {
	id, etag *string
	size     int64
	// marker is true of a delete marker, which has a name and no content.
	marker, latest bool
}

func (v version) stamp() string {
	return fmt.Sprintln(aws.ToString(v.id), aws.ToString(v.etag), v.size)
}

func (o *object) name() string { return strings.TrimPrefix(o.key, o.in.root) }
func (o *object) isLink() bool { return false }

func (o *object) fields(ctx context.Context) ([]adapters.Field, bool, error) {
	fields, err := o.describe(ctx)
	// These statuses mean that the app changed or deleted the object after it was listed, so look it up again.
	if status(err) == http.StatusNotFound || status(err) == http.StatusPreconditionFailed {
		now, findErr := o.in.find(ctx, o.name())
		if now == nil {
			return nil, false, findErr
		}
		*o = *now.(*object)
		fields, err = o.describe(ctx)
	}
	return fields, err == nil, bucketFault(err)
}

func (o *object) describe(ctx context.Context) ([]adapters.Field, error) {
	var fields []adapters.Field
	var earlier []version
	for _, v := range o.versions {
		switch {
		case v.marker, strings.HasSuffix(o.key, "/") && v.size == 0: // a delete marker or a directory placeholder has no content
		case !v.latest:
			earlier = append(earlier, v)
		default:
			var err error
			if fields, err = o.latest(ctx, v); err != nil {
				return nil, err
			}
		}
	}
	if len(earlier) == 0 {
		return fields, nil
	}
	var stamps strings.Builder
	for _, v := range earlier {
		stamps.WriteString(v.stamp())
	}
	f := adapters.Unread(fieldEarlier, stamps.String())
	f.Parts = func(yield func([]byte) bool) {
		for _, v := range earlier {
			var headers []byte
			for part := range content.Parts(v.size, func() (io.ReadCloser, error) {
				out, err := o.get(ctx, v)
				headers = metadata(out)
				return out.Body, err
			}) {
				if !yield(part) {
					return
				}
			}
			if headers != nil && !yield(headers) {
				return
			}
		}
	}
	return append(fields, f), nil
}

func (o *object) latest(ctx context.Context, v version) ([]adapters.Field, error) {
	head, err := o.get(ctx, v)
	if code(err) == "InvalidObjectState" { // the object is archived, so report its content as unread
		return []adapters.Field{adapters.Unread(adapters.FieldValue, v.stamp())}, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = head.Body.Close() }()
	o.head = head
	value, err := content.Field(v.size, v.stamp(), func() (io.ReadCloser, error) {
		if v.size <= content.MaxWhole {
			return head.Body, nil
		}
		out, err := o.get(ctx, v) // a large object is read later, perhaps more than once
		return out.Body, err
	})
	fields := []adapters.Field{value}
	if headers := metadata(head); headers != nil {
		fields = append(fields, adapters.Field{Name: fieldMetadata, Kind: adapters.JSON, Value: headers, Required: true, Fixed: true})
	}
	return fields, err
}

func metadata(out *s3.GetObjectOutput) []byte {
	headers := map[string]string{}
	maps.Copy(headers, out.Metadata)
	if name := aws.ToString(out.ContentDisposition); strings.Contains(name, "=") {
		headers["content-disposition"] = name
	}
	if len(headers) == 0 {
		return nil
	}
	text, _ := json.Marshal(headers) // strings always encode
	return text
}

// get opens one version. The timeout bounds each wait for the server, and not the whole download.
func (o *object) get(ctx context.Context, v version) (*s3.GetObjectOutput, error) {
	ctx, cancel := context.WithCancel(ctx)
	stalled := time.AfterFunc(o.in.timeout, cancel)
	defer stalled.Stop()
	in := &s3.GetObjectInput{Bucket: &o.in.name, Key: &o.key, VersionId: v.id}
	if v.latest && v.size > content.MaxWhole { // a large object is read later, so make that read fail if the app has replaced it
		in.IfMatch = v.etag
	}
	out, err := o.in.client.GetObject(ctx, in)
	if err != nil {
		cancel()
		return &s3.GetObjectOutput{}, err
	}
	out.Body = download{out.Body, stalled, o.in.timeout, cancel}
	return out, nil
}

type download struct {
	body    io.ReadCloser
	stalled *time.Timer
	timeout time.Duration
	cancel  func()
}

func (d download) Read(p []byte) (int, error) {
	d.stalled.Reset(d.timeout)
	defer d.stalled.Stop()
	return d.body.Read(p)
}

func (d download) Close() error {
	defer d.cancel()
	return d.body.Close()
}

// remove deletes all versions. The latest goes last, so that an earlier version never becomes visible to the app.
func (o *object) remove(ctx context.Context) (adapters.Result, error) {
	if got, err := o.removeEach(ctx, func(v version) bool { return !v.latest }); got.Outcome != adapters.Done {
		return got, err
	}
	return o.removeEach(ctx, func(v version) bool { return v.latest })
}

func (o *object) removeEach(ctx context.Context, chosen func(version) bool) (adapters.Result, error) {
	for _, v := range slices.Backward(o.versions) {
		if !chosen(v) {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, o.in.timeout)
		_, err := o.in.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &o.in.name, Key: &o.key, VersionId: v.id})
		cancel()
		if status(err) == http.StatusForbidden || code(err) == "InvalidRequest" {
			return result.Refused("the bucket will not delete a version of it; lift its object lock, or grant s3:DeleteObjectVersion"), nil
		} else if err != nil && status(err) != http.StatusNotFound {
			return adapters.Result{}, bucketFault(err)
		}
	}
	return adapters.Result{Outcome: adapters.Done}, nil
}

func (o *object) replace(ctx context.Context, content []byte) (adapters.Result, error) {
	h := o.head
	if h.ObjectLockLegalHoldStatus == types.ObjectLockLegalHoldStatusOn || aws.ToTime(h.ObjectLockRetainUntilDate).After(time.Now()) {
		return result.Refused("it is under an object lock, so its present text would stay as a version; lift the lock"), nil
	}
	if got, err := o.removeEach(ctx, func(v version) bool { return !v.latest }); got.Outcome != adapters.Done {
		return got, err
	}
	written, err := o.put(ctx, content)
	switch status(err) {
	case http.StatusPreconditionFailed, http.StatusConflict:
		return adapters.Result{Outcome: adapters.Changed}, nil
	case http.StatusNotFound:
		return adapters.Result{Outcome: adapters.Absent}, nil
	}
	if err != nil {
		return adapters.Result{}, bucketFault(err)
	}
	// Delete the version that held the old text. A bucket without versioning has overwritten it already, so nothing matches there.
	got, err := o.removeEach(ctx, func(v version) bool {
		return v.latest && cmp.Or(aws.ToString(v.id), unversioned) != cmp.Or(aws.ToString(written.VersionId), unversioned)
	})
	if got.Outcome == adapters.Refused {
		return adapters.Result{}, adapters.Faultf(adapters.Denied, nil, "a file was rewritten, but %s", got.Reason)
	}
	return got, err
}

// put writes new content with the headers and tags of the old, unless the app has written meanwhile.
func (o *object) put(ctx context.Context, content []byte) (*s3.PutObjectOutput, error) {
	ctx, cancel := context.WithTimeout(ctx, o.in.timeout)
	defer cancel()
	h := o.head
	in := &s3.PutObjectInput{
		Bucket: &o.in.name, Key: &o.key, Body: bytes.NewReader(content), IfMatch: h.ETag,
		Metadata: h.Metadata, ContentType: h.ContentType, ContentDisposition: h.ContentDisposition, ContentEncoding: h.ContentEncoding,
		ContentLanguage: h.ContentLanguage, CacheControl: h.CacheControl, StorageClass: h.StorageClass,
		ServerSideEncryption: h.ServerSideEncryption, SSEKMSKeyId: h.SSEKMSKeyId,
	}
	if aws.ToInt32(h.TagCount) > 0 {
		out, err := o.in.client.GetObjectTagging(ctx, &s3.GetObjectTaggingInput{Bucket: in.Bucket, Key: in.Key})
		if err != nil {
			return nil, err
		}
		tags := url.Values{}
		for _, tag := range out.TagSet {
			tags.Set(aws.ToString(tag.Key), aws.ToString(tag.Value))
		}
		in.Tagging = aws.String(tags.Encode())
	}
	return o.in.client.PutObject(ctx, in)
}
