package server

import (
	"context"
	"path/filepath"

	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/outbox"
	"github.com/courierd/courierd/server/internal/roads"
)

// Outside names the optional services. A wrong URL stops the start, and a service that is down does not.
type Outside struct {
	AllowPrivateWebhooks bool
	// These are URLs, or "".
	AMQP, OSRM, S3, JWKSURL                string
	JWTIssuer, JWTAudience, JWTClaimPrefix string
}

type services struct {
	blobs blob.Store
	// roads and provider may be nil.
	roads    *roads.Router
	provider *token.Provider
	closers  []func()
}

func (o Outside) open(ctx context.Context, config Config) (s services, err error) {
	if o.AMQP != "" {
		if err := outbox.CheckAMQP(o.AMQP); err != nil {
			return s, err
		}
	}
	if o.OSRM != "" {
		if s.roads, err = roads.New(o.OSRM, config.Log); err != nil {
			return s, err
		}
		s.closers = append(s.closers, s.roads.Close)
	}
	if s.blobs = blob.Folder(filepath.Join(config.DataDir, "files")); o.S3 != "" {
		bucket, err := blob.NewBucket(o.S3)
		if err != nil {
			return s, err
		}
		s.blobs, s.closers = bucket, append(s.closers, bucket.Close)
	} else if config.Cluster.shared() {
		config.Log.Warn("photos and documents go to this node's data folder; give --s3, unless all nodes share that folder")
	}
	if o.JWKSURL != "" {
		ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
		s.closers = append(s.closers, stop)
		s.provider, err = token.NewProvider(ctx,
			token.ProviderConfig{JWKSURL: o.JWKSURL, Issuer: o.JWTIssuer, Audience: o.JWTAudience, ClaimPrefix: o.JWTClaimPrefix}, config.Log)
		if err != nil {
			stop()
		}
	}
	return s, err
}

func (s services) close() {
	for _, closer := range s.closers {
		closer()
	}
}
