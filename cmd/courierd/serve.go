package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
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
	MySQLReplica string     `name:"mysql-replica" placeholder:"DSN" help:"Read reports from this replica of --mysql."`
	TLSCert      string     `name:"tls-cert" and:"tls" placeholder:"FILE" help:"A PEM certificate chain, to serve both ports over TLS."`
	TLSKey       string     `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's private key."`
	MapStyle     string     `placeholder:"URL" help:"A MapLibre style for the web pages' maps. Default: none, and the pages contact no other host."`
	LogLevel     slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error. Default: ${default}."`
	LogFormat    string     `default:"text" enum:"text,json" placeholder:"FORMAT" help:"text or json. Default: ${default}."`

	Cluster  clusterFlags  `embed:"" group:"Several nodes"`
	Outside  outsideFlags  `embed:"" group:"Outside services"`
	Watching watchingFlags `embed:"" group:"Alerts and traces"`
	Limits   limitFlags    `embed:"" group:"Limits; 0 turns one off"`
}

type limitFlags struct {
	StaffRate    int           `default:"5000" placeholder:"N" help:"Calls a second for each admin, dispatcher or payments token's subject. Default: ${default}."`
	MerchantRate int           `default:"500" placeholder:"N" help:"Calls a second for each merchant. Default: ${default}."`
	PhoneRate    int           `default:"100" placeholder:"N" help:"Calls a second for each courier or customer, and messages a second on a courier's stream. Default: ${default}."`
	OrdersAtOnce int           `default:"32" placeholder:"N" help:"New orders worked on together; more wait, and are then shed. Other calls have room in proportion. Default: ${default}."`
	ConnectRate  int           `default:"1000" placeholder:"N" help:"New gRPC connections taken on each second; more wait, so that a returning fleet does not stall orders. Default: ${default}."`
	AuthTimeout  time.Duration `default:"30s" placeholder:"DURATION" help:"Close a connection on which no valid token has come in this time. Default: ${default}."`
}

func (c *serveCommand) Validate() error {
	l := c.Limits
	if counts := []int{l.StaffRate, l.MerchantRate, l.PhoneRate, l.ConnectRate, l.OrdersAtOnce}; slices.Min(counts) < 0 || slices.Max(counts) > 1e8 || l.AuthTimeout < 0 {
		return errors.New("--staff-rate, --merchant-rate, --phone-rate, --connect-rate and --orders-at-once must be from 0 to 100000000, and --auth-timeout not negative")
	}
	return nil
}

type watchingFlags struct {
	AlertURL    string  `name:"alert-url" placeholder:"URL" help:"Tell this chat robot of backlogs, and of orders that need a person."`
	AlertKind   string  `placeholder:"KIND" help:"dingtalk, wecom or slack. Default: as the URL's host says."`
	AlertSecret string  `placeholder:"SECRET" help:"A DingTalk robot's signing secret."`
	OTLP        string  `name:"otlp" placeholder:"URL" help:"Send traces to this OpenTelemetry collector over gRPC: http://host:4317, or https://."`
	TraceShare  float64 `default:"0.1" placeholder:"SHARE" help:"How many calls to trace, from 0 to 1, where the caller has not decided. Default: ${default}."`
	PprofAddr   string  `placeholder:"HOST:PORT" help:"Serve Go's profiles here, with no token. Default: nowhere."`
}

type outsideFlags struct {
	AllowPrivateWebhooks bool   `help:"Let webhooks reach private and loopback addresses. Merchants can then have the server call them."`
	AMQP                 string `name:"amqp" placeholder:"URL" help:"Publish events to this RabbitMQ: amqp://user:password@host:5672/vhost, or amqps://."`
	OSRM                 string `name:"osrm" placeholder:"URL" help:"Measure trips by road with this OSRM server. {profile} in it becomes car, bike or foot."`
	S3                   string `name:"s3" env:"COURIERD_S3" placeholder:"URL" help:"Keep files in this bucket, not the data folder: https://host/bucket/prefix?region=NAME. It reads AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."`
	JWKSURL              string `name:"jwks-url" and:"jwt" placeholder:"URL" help:"Also take tokens signed with the keys that an identity provider publishes here."`
	JWTIssuer            string `name:"jwt-issuer" and:"jwt" placeholder:"ISS" help:"The iss of those tokens."`
	JWTAudience          string `name:"jwt-audience" and:"jwt" placeholder:"AUD" help:"An aud that they must have."`
	JWTClaimPrefix       string `name:"jwt-claim-prefix" placeholder:"PREFIX" help:"What begins the names of their role and city claims."`
}

type clusterFlags struct {
	Etcd          []string `placeholder:"URL" help:"Join the nodes that share this etcd and --mysql: http://host:2379, with commas between several."`
	EtcdPrefix    string   `placeholder:"PREFIX" help:"Begins this cluster's keys. Default: /courierd/ and the database's name."`
	EtcdUser      string   `placeholder:"NAME:PASSWORD" help:"Sign in to etcd."`
	EtcdCA        string   `name:"etcd-ca" placeholder:"FILE" help:"PEM certificates to trust for an https etcd, in place of the system's."`
	EtcdCert      string   `and:"etcd-cert" placeholder:"FILE" help:"A PEM certificate to show to etcd."`
	EtcdKey       string   `and:"etcd-cert" placeholder:"FILE" help:"That certificate's private key."`
	NodeName      string   `placeholder:"NAME" help:"Begins this node's ID. Default: the host's name."`
	PeerAddr      string   `placeholder:"HOST:PORT" help:"Where to listen for other nodes. Default: a free port on the host of --grpc-addr."`
	AdvertiseAddr string   `placeholder:"HOST:PORT" help:"Where other nodes reach this one, if not at --peer-addr."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	log := newLog(c.LogLevel, c.LogFormat)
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
		DataDir: c.Data, MySQL: c.MySQL, MySQLCA: c.MySQLCA, MySQLReplica: c.MySQLReplica, Key: key, GRPCAddr: c.GRPCAddr, HTTPAddr: c.HTTPAddr,
		TLSCertFile: c.TLSCert, TLSKeyFile: c.TLSKey, Log: log, Cluster: server.Cluster(c.Cluster),
		Outside: server.Outside(c.Outside), Watching: server.Watching(c.Watching), Limits: server.Limits(c.Limits), Pages: server.Pages{MapStyle: c.MapStyle},
		OnReady: func(grpcAddr, httpAddr net.Addr) {
			// Until now, a line other than an error's would only hide it.
			if created {
				log.Info("made a signing key", "file", c.keyPath())
			}
			log.Info("serving", "grpc", grpcAddr.String(), "http", httpAddr.String(), "tls", c.TLSCert != "", "database", database, "version", version.String())
		},
	})
}
