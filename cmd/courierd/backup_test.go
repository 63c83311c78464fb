//go:build unix

package main

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// It runs the commands that the manual gives.
func TestABackupTakenWhileServingRestores(t *testing.T) {
	testdb.Require(t, "mysqldump", "install conda-forge's mysql-client")
	blocks := shellBlocks("operate/backups.md")
	testdb.Each(t, func(t *testing.T, dsn string) {
		if strings.HasSuffix(t.Name(), "/vitess") {
			t.Skip("Vitess has backups of its own")
		}
		t.Parallel()
		home, script, restoredDSN := t.TempDir(), blocks[0]+blocks[1], ""
		if dsn != "" {
			parsed := must(mysql.ParseDSN(dsn))
			host, port, _ := net.SplitHostPort(parsed.Addr)
			options := "[client]\nuser=root\nprotocol=tcp\nhost=" + host + "\nport=" + port
			must(0, os.WriteFile(filepath.Join(home, "client.cnf"), []byte(options), 0o600))
			script = strings.ReplaceAll(blocks[2]+blocks[3], " courierd ", " "+parsed.DBName+" ")
			restoredDSN = strings.TrimSuffix(dsn, parsed.DBName) + "restored"
		}
		env := []string{"COURIERD_DATA=" + filepath.Join(home, "courierd-data"), "COURIERD_MYSQL=" + dsn}
		server, address := serve(t, env, "127.0.0.1:0")
		signed := strings.TrimSpace(launch(t, env, "token", "--role", "admin").finish(0))
		c := must(client.New(address, client.Config{Token: signed}))
		defer func() { _ = c.Close() }()
		city := &pb.City{Id: testserver.City, TimeZone: "UTC", Currency: "CNY"}
		must(c.Cities.CreateCity(t.Context(), &pb.CreateCityRequest{City: city}))
		request := testserver.NewOrder()
		request.Dropoff.Note = "🛵 it's \\ \"here\""
		before := must(c.Orders.CreateOrder(t.Context(), request)).GetOrder()

		const photo = "\xff\xd8\xff\xe0 a doorstep"
		upload := must(c.Files.UploadFile(t.Context()))
		must(0, upload.Send(&pb.UploadFileRequest{
			City:    city.GetId(),
			OrderId: before.GetId(),
			Kind:    pb.FileKind_FILE_KIND_PHOTO,
			Data:    []byte(photo),
		}))
		fileID := must(upload.CloseAndRecv()).GetFile().GetId()

		registration := &pb.CreateCourierRequest{City: city.GetId(), Courier: &pb.Courier{Id: "c"}}
		must(c.Couriers.CreateCourier(t.Context(), registration))
		linkRequest := &pb.CreateCourierLinkRequest{City: city.GetId(), Id: "c"}
		link := must(c.Couriers.CreateCourierLink(t.Context(), linkRequest))
		work, asCourier := workServiceAt(t, address, link.GetToken())
		must(work.CreateDeviceToken(asCourier, &pb.CreateDeviceTokenRequest{City: city.GetId()}))
		devices := must(work.GetDevices(asCourier, &pb.GetDevicesRequest{City: city.GetId()}))

		script = `courierd() { RUN_AS_COURIERD=1 "` + must(os.Executable()) + `" "$@"; }` + "\n" + script
		shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
		shell.Dir = home
		if out, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		must(c.Orders.CreateOrder(t.Context(), testserver.NewOrder()))
		must(0, server.Process.Signal(syscall.SIGTERM))
		server.finish(0)
		warned := strings.Contains(server.said.String(), "innodb_flush_log_at_trx_commit is 0")
		if warned != (dsn != "") {
			t.Errorf("the tests' MySQL does not sync, and the server said:\n%s", &server.said)
		}

		env = []string{"COURIERD_DATA=" + filepath.Join(home, "restored"), "COURIERD_MYSQL=" + restoredDSN}
		if audit := decode[auditResult](t, launch(t, env, "audit", "--json").finish(0)); audit.Orders != 1 {
			t.Errorf("audit: %+v", audit)
		}
		_, address = serve(t, env, "127.0.0.1:0")
		restored := must(client.New(address, client.Config{Token: signed}))
		defer func() { _ = restored.Close() }()
		after := must(restored.Orders.CreateOrder(t.Context(), request)).GetOrder()
		sameDropoff := proto.Equal(after.GetDropoff(), before.GetDropoff())
		sameTime := proto.Equal(after.GetCreateTime(), before.GetCreateTime())
		if after.GetId() != before.GetId() || !sameDropoff || !sameTime {
			t.Errorf("%v came back as %v", before, after)
		}
		asked := &pb.DownloadFileRequest{City: city.GetId(), OrderId: before.GetId(), Id: fileID}
		if got := must(must(restored.Files.DownloadFile(t.Context(), asked)).Recv()); string(got.GetData()) != photo {
			t.Errorf("the photo came back as %v", got)
		}
		work, _ = workServiceAt(t, address, link.GetToken())
		got := must(work.GetDevices(asCourier, &pb.GetDevicesRequest{City: city.GetId()}))
		if !proto.Equal(got, devices) {
			t.Errorf("the push key and the devices %v came back as %v", devices, got)
		}
	})
}

func workServiceAt(t *testing.T, address, signed string) (pb.WorkServiceClient, context.Context) {
	conn := must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { _ = conn.Close() })
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+signed)
	return pb.NewWorkServiceClient(conn), ctx
}
