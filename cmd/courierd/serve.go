package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/internal/version"
	"github.com/courierd/courierd/server"
)

type serveCommand struct {
	keyFlags
	addressFlags
	databaseFlags
	MySQLReplica string     `name:"mysql-replica" placeholder:"DSN"`
	TLSCert      string     `name:"tls-cert" and:"tls" placeholder:"FILE"`
	TLSKey       string     `name:"tls-key" and:"tls" placeholder:"FILE"`
	MapStyle     string     `placeholder:"URL"`
	CORSOrigin   []string   `name:"cors-origin" placeholder:"ORIGIN"`
	LogLevel     slog.Level `default:"info" placeholder:"LEVEL"`
	LogFormat    string     `default:"text" enum:"text,json" placeholder:"FORMAT"`

	RetentionDays *int `placeholder:"N"`

	NoSetupLink bool `group:"Accounts"`

	Cluster  clusterFlags  `embed:"" group:"Several nodes"`
	Outside  outsideFlags  `embed:"" group:"Outside services"`
	People   peopleFlags   `embed:"" group:"Accounts"`
	Messages messageFlags  `embed:"" group:"Messages to recipients"`
	Watching watchingFlags `embed:"" group:"Alerts and traces"`
	Limits   limitFlags    `embed:"" group:"Limits; 0 turns one off"`
}

type limitFlags struct {
	StaffRate    int           `default:"5000" placeholder:"N"`
	MerchantRate int           `default:"500" placeholder:"N"`
	PhoneRate    int           `default:"100" placeholder:"N"`
	OrdersAtOnce int           `default:"32" placeholder:"N"`
	ConnectRate  int           `default:"1000" placeholder:"N"`
	AuthTimeout  time.Duration `default:"30s" placeholder:"DURATION"`
}

func (c *serveCommand) Validate() error {
	l := c.Limits
	counts := []int{l.StaffRate, l.MerchantRate, l.PhoneRate, l.ConnectRate, l.OrdersAtOnce}
	if slices.Min(counts) < 0 || slices.Max(counts) > 1e8 || l.AuthTimeout < 0 {
		return errors.New("--staff-rate, --merchant-rate, --phone-rate, --connect-rate and --orders-at-once " +
			"must be from 0 to 100000000, and --auth-timeout not negative")
	}
	if days := c.RetentionDays; days != nil && (*days < 0 || *days > 36500) {
		return errors.New("--retention-days must be from 1 to 36500, or 0 to keep everything")
	}
	return nil
}

type watchingFlags struct {
	AlertURL    string  `name:"alert-url" placeholder:"URL"`
	AlertKind   string  `placeholder:"KIND"`
	AlertSecret string  `placeholder:"SECRET"`
	AlertQuota  *uint32 `placeholder:"N"`
	OTLP        string  `name:"otlp" placeholder:"URL"`
	TraceShare  float64 `default:"0.1" placeholder:"SHARE"`
	PprofAddr   string  `placeholder:"HOST:PORT"`

	MetricsCities int `default:"100" placeholder:"N"`
}

type outsideFlags struct {
	AllowPrivateWebhooks bool
	AMQP                 string  `name:"amqp" placeholder:"URL"`
	OSRM                 string  `name:"osrm" placeholder:"URL"`
	S3                   string  `name:"s3" env:"COURIERD_S3" placeholder:"URL"`
	JWKSURL              string  `name:"jwks-url" and:"jwt" placeholder:"URL"`
	JWTIssuer            string  `name:"jwt-issuer" and:"jwt" placeholder:"ISS"`
	JWTAudience          string  `name:"jwt-audience" and:"jwt" placeholder:"AUD"`
	JWTClaimPrefix       string  `name:"jwt-claim-prefix" placeholder:"PREFIX"`
	Nominatim            string  `xor:"geocoder" placeholder:"URL"`
	Photon               string  `xor:"geocoder" placeholder:"URL"`
	Amap                 string  `xor:"geocoder" placeholder:"URL"`
	GeocoderRate         float64 `default:"1" placeholder:"N"`
}

type messageFlags struct {
	TwilioAccount      string `and:"twilio" placeholder:"SID"`
	TwilioToken        string `and:"twilio" placeholder:"TOKEN"`
	TwilioFrom         string `placeholder:"NUMBER"`
	TwilioWhatsAppFrom string `name:"twilio-whatsapp-from" placeholder:"NUMBER"`
	TwilioURL          string `name:"twilio-url" placeholder:"URL"`
	AliyunKeyID        string `name:"aliyun-key-id" and:"aliyun" placeholder:"ID"`
	AliyunSecret       string `and:"aliyun" placeholder:"SECRET"`
	AliyunSignName     string `and:"aliyun" placeholder:"NAME"`
	AliyunURL          string `name:"aliyun-url" placeholder:"URL"`
}

type peopleFlags struct {
	PublicURL        string `name:"public-url" placeholder:"URL"`
	SMTP             string `name:"smtp" placeholder:"URL"`
	MailFrom         string `placeholder:"ADDRESS"`
	OIDCIssuer       string `name:"oidc-issuer" and:"oidc" placeholder:"URL"`
	OIDCClientID     string `name:"oidc-client-id" and:"oidc" placeholder:"ID"`
	OIDCClientSecret string `name:"oidc-client-secret" placeholder:"SECRET"`
	OIDCName         string `name:"oidc-name" placeholder:"NAME"`
	OIDCTrustEmail   bool   `name:"oidc-trust-email"`
}

// printSetupLink keeps the link out of the log, which more people read.
func (c *serveCommand) printSetupLink(url string) {
	if !c.NoSetupLink {
		fmt.Printf(
			"\nThere is no account yet. To make the first admin, open this link within 24 hours:\n\n  %s\n\n", url,
		)
	}
}

type clusterFlags struct {
	Etcd          []string `placeholder:"URL"`
	EtcdPrefix    string   `placeholder:"PREFIX"`
	EtcdUser      string   `placeholder:"NAME:PASSWORD"`
	EtcdCA        string   `name:"etcd-ca" placeholder:"FILE"`
	EtcdCert      string   `and:"etcd-cert" placeholder:"FILE"`
	EtcdKey       string   `and:"etcd-cert" placeholder:"FILE"`
	NodeName      string   `placeholder:"NAME"`
	PeerAddr      string   `placeholder:"HOST:PORT"`
	AdvertiseAddr string   `placeholder:"HOST:PORT"`
	ClientAddr    string   `placeholder:"HOST:PORT"`
	HoldAllCities bool
}

func (c *serveCommand) Run(ctx context.Context) error {
	given := findSecrets(os.Args[1:], os.Environ())
	log := slog.New(secretHidingHandler{newLog(c.LogLevel, c.LogFormat).Handler(), given})
	key, created, err := token.LoadKey(c.keyPath())
	if err != nil {
		return err
	}
	go paceCollector(ctx)
	database := "SQLite in " + c.Data
	if c.MySQL != "" {
		database = "MySQL"
	}
	return server.Run(ctx, server.Config{
		DataDir:       c.Data,
		MySQL:         c.MySQL,
		MySQLCA:       c.MySQLCA,
		MySQLReplica:  c.MySQLReplica,
		Key:           key,
		RetentionDays: c.RetentionDays,
		GRPCAddr:      c.GRPCAddr,
		HTTPAddr:      c.HTTPAddr,
		TLSCertFile:   c.TLSCert,
		TLSKeyFile:    c.TLSKey,
		CORSOrigins:   c.CORSOrigin,
		Log:           log,
		Cluster:       server.Cluster(c.Cluster),
		Outside:       server.Outside(c.Outside),
		People:        server.People(c.People),
		Messages:      server.Messages(c.Messages),
		OnSetupLink:   c.printSetupLink,
		Watching:      server.Watching(c.Watching),
		Limits:        server.Limits(c.Limits),
		Pages:         server.Pages{MapStyle: c.MapStyle},
		OnReady: func(grpcAddr, httpAddr net.Addr) {
			// Until now, a line other than an error's would only hide it.
			if created {
				log.Info("made a signing key", "file", c.keyPath())
			}
			log.Info("serving", "grpc", grpcAddr.String(), "http", httpAddr.String(),
				"tls", c.TLSCert != "", "database", database, "version", version.String())
		},
	})
}
