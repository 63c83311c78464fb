package blob

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/courierd/courierd/internal/order"
)

const s3Timeout = 20 * time.Second

// Bucket is a Store in S3, or in a server that speaks its API.
type Bucket struct {
	client       *minio.Client
	transport    *http.Transport
	name, prefix string
}

// NewBucket takes https://host/bucket/prefix?region=NAME. It makes no call, so a bucket
// that is down does not stop a start. Credentials come from the environment alone.
func NewBucket(address string) (*Bucket, error) {
	parsed, err := url.Parse(address)
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP || parsed.User != nil || strings.Trim(parsed.Path, "/") == "" {
		return nil, errors.New("--s3 should read https://host/bucket, with any /prefix and ?region=NAME after it")
	}
	if os.Getenv("AWS_ACCESS_KEY_ID") == "" || os.Getenv("AWS_SECRET_ACCESS_KEY") == "" {
		return nil, errors.New("--s3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment")
	}
	b, secure := &Bucket{}, parsed.Scheme == "https"
	b.name, b.prefix, _ = strings.Cut(strings.Trim(parsed.Path, "/"), "/")
	if b.transport, err = minio.DefaultTransport(secure); err != nil {
		return nil, err
	}
	b.client, err = minio.New(parsed.Host, &minio.Options{
		Creds:      credentials.NewEnvAWS(),
		Secure:     secure,
		Region:     cmp.Or(parsed.Query().Get("region"), "us-east-1"),
		Transport:  b.transport,
		MaxRetries: 2,
	})
	return b, err
}

// Close drops idle connections.
func (b *Bucket) Close() { b.transport.CloseIdleConnections() }

// Put implements Store.
func (b *Bucket) Put(ctx context.Context, f order.File, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, s3Timeout)
	defer cancel()
	_, err := b.client.PutObject(ctx, b.name, path.Join(b.prefix, f.Path), bytes.NewReader(data), int64(len(data)),
		minio.PutObjectOptions{ContentType: f.ContentType, SendContentMd5: true})
	return failure(err)
}

// Get implements Store.
func (b *Bucket) Get(ctx context.Context, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, s3Timeout)
	defer cancel()
	object, err := b.client.GetObject(ctx, b.name, path.Join(b.prefix, key), minio.GetObjectOptions{})
	if err != nil {
		return nil, failure(err)
	}
	data, err := io.ReadAll(io.LimitReader(object, MaxBytes))
	return data, failure(cmp.Or(err, object.Close()))
}

// Delete implements Store.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, s3Timeout)
	defer cancel()
	return failure(b.client.RemoveObject(ctx, b.name, path.Join(b.prefix, key), minio.RemoveObjectOptions{}))
}
