package main

import (
	"context"
	"log/slog"
	"net"

	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server"
)

type serveCommand struct {
	keyFlags
	addressFlags
	databaseFlags
	MySQLReplica string     `name:"mysql-replica" placeholder:"DSN" help:"Read reports from this replica of --mysql."`
	TLSCert      string     `name:"tls-cert" and:"tls" placeholder:"FILE" help:"A PEM certificate chain, to serve both ports over TLS."`
	TLSKey       string     `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's private key."`
	LogLevel     slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error. Default: ${default}."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	log := newLog(c.LogLevel)
	key, created, err := token.LoadKey(c.keyPath())
	if err != nil {
		return err
	}
	if created {
		log.Info("made a signing key", "file", c.keyPath())
	}
	database := "SQLite in " + c.Data
	if c.MySQL != "" {
		database = "MySQL"
	}
	return server.Run(ctx, server.Config{
		DataDir: c.Data, MySQL: c.MySQL, MySQLReplica: c.MySQLReplica, Key: key, GRPCAddr: c.GRPCAddr, HTTPAddr: c.HTTPAddr,
		TLSCertFile: c.TLSCert, TLSKeyFile: c.TLSKey, Log: log,
		OnReady: func(grpcAddr, httpAddr net.Addr) {
			log.Info("serving", "grpc", grpcAddr, "http", httpAddr, "tls", c.TLSCert != "", "database", database)
		},
	})
}
