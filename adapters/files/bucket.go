package files

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob/s3blob"

	"unrecall/adapters"
)

// bucket is a tree of files in S3. gocloud only parses the URL, because it does not support versions and it alters some
// keys.
type bucket struct {
	client     *s3.Client
	transport  *http.Transport
	name, root string
	timeout    time.Duration
	// versionless is true once the server has answered that it does not support object versions.
	versionless atomic.Bool
}

func openBucket(at location, opts adapters.Options) (*bucket, error) {
	opened, err := new(s3blob.URLOpener).OpenBucketURL(context.Background(), &url.URL{Scheme: s3blob.Scheme, Host: at.bucket, RawQuery: at.query.Encode()})
	if err != nil {
		return nil, adapters.Faultf(adapters.Unsupported, err, "a parameter of the url, or the AWS profile, is not valid; the usual parameters are region, endpoint, use_path_style and prefix")
	}
	defer func() { _ = opened.Close() }()
	var client *s3.Client
	opened.As(&client)
	b := &bucket{name: at.bucket, root: at.root, timeout: opts.Timeout, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
		TLSClientConfig: opts.TLS.Clone(), IdleConnTimeout: time.Minute, DisableCompression: true,
	}}
	b.client = s3.New(client.Options(), func(o *s3.Options) {
		o.Logger, o.Retryer = logging.Nop{}, aws.NopRetryer{} // Temporal retries the whole activity
		o.HTTPClient = &http.Client{Transport: b.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		if opts.User != "" {
			o.Credentials = credentials.NewStaticCredentialsProvider(opts.User, opts.Password, opts.Token)
		}
	})
	return b, nil
}

func (b *bucket) close() { b.transport.CloseIdleConnections() }

func status(err error) int {
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return response.HTTPStatusCode()
	}
	return 0
}

func code(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return ""
}

func bucketFault(err error) error {
	switch status := status(err); {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return adapters.Faultf(adapters.Timeout, err, "the bucket did not answer in time; check its load, or raise the timeout")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return adapters.Faultf(adapters.Denied, err, "the bucket denied access; check the credentials, and their rights to list, get and delete versions")
	case code(err) == "NoSuchBucket":
		return adapters.Faultf(adapters.Missing, err, "there is no such bucket; check the url")
	case status >= http.StatusMultipleChoices:
		return adapters.Faultf(adapters.Failed, err, "the bucket answered HTTP %d; check the url's region and endpoint", status)
	}
	return adapters.Faultf(adapters.Unreachable, err, "no connection to the bucket; check the url's region and endpoint, and that there are credentials")
}
