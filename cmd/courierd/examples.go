package main

// kong shows what Help returns under a command's summary. A test parses every example.

func (*demoCommand) Help() string {
	return `Examples:

  courierd demo
  courierd demo --speed 3
  courierd demo --for 30s --json`
}

func (*serveCommand) Help() string {
	return `Each flag can be given as the variable shown beside it, which keeps a password out of the process list.

Examples:

  courierd serve
  courierd serve --data /var/lib/courierd --grpc-addr :7420 --http-addr :7421 --tls-cert cert.pem --tls-key key.pem
  courierd serve --mysql 'user:password@tcp(db:3306)/courierd' --etcd http://etcd:2379` +
		` --key-file shared.key --log-format json`
}

func (*tokenCommand) Help() string {
	return `Give it the server's --data or --key-file.

Examples:

  courierd token --role admin
  courierd token --role courier --subject c1 --city beijing --ttl 12h`
}

func (*replayCommand) Help() string {
	return `Examples:

  courierd replay days/monday --speed 60
  courierd replay days/monday --server 127.0.0.1:7420 --from 12:00 --to 13:00 --fleet 0.5`
}

func (*routesCommand) Help() string {
	return `Examples:

  courierd routes today.xlsx --depot 4.65,-74.06 --solution plan.csv
  courierd routes today.csv --depot 4.65,-74.06 --couriers 8 --even --for 30s`
}

func (*simCommand) Help() string {
	return `Examples:

  courierd sim days/monday
  courierd sim days/monday --planner score --fleet 0.8 --json`
}

func (*exportCommand) Help() string {
	return `Example:

  courierd export yesterday --city beijing`
}

func (*auditCommand) Help() string {
	return `Examples:

  courierd audit --data /var/lib/courierd
  courierd audit --city bogota --month 2026-11
  courierd audit --mysql 'user:password@tcp(db:3306)/courierd' --json`
}

func (*migrateCommand) Help() string {
	return `Example:

  courierd migrate --mysql 'user:password@tcp(vtgate:15306)/courierd'`
}

func (*copyCommand) Help() string {
	return `Example:

  courierd copy --data /var/lib/courierd --to-mysql 'user:password@tcp(db:3306)/courierd'`
}

func (*backupCommand) Help() string {
	return `Example:

  courierd backup --data /var/lib/courierd backup.zip`
}

func (*restoreCommand) Help() string {
	return `Example:

  courierd restore --data restored backup.zip`
}
