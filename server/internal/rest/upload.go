package rest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/api"
)

// A photo may cross a slow network.
const uploadTimeout = 3 * time.Minute

// handleUploads takes bodies that are a file's bytes, which the gateway would read as JSON.
func handleUploads(mux *http.ServeMux, conn *grpc.ClientConn) {
	for route, kind := range map[string]pb.FileKind{
		"orders/{order}/photos":        pb.FileKind_FILE_KIND_PHOTO,
		"orders/{order}/signatures":    pb.FileKind_FILE_KIND_SIGNATURE,
		"couriers/{courier}/documents": pb.FileKind_FILE_KIND_DOCUMENT,
	} {
		mux.HandleFunc("POST /v1/cities/{city}/"+route, func(w http.ResponseWriter, r *http.Request) {
			body, err := upload(w, r, pb.NewFileServiceClient(conn), kind)
			if err != nil {
				failure := status.Convert(err)
				writeStatus(w, runtime.HTTPStatusFromCode(failure.Code()), failure)
				return
			}
			write(w, http.StatusOK, "application/json", body)
		})
	}
}

func upload(w http.ResponseWriter, r *http.Request, files pb.FileServiceClient, kind pb.FileKind) ([]byte, error) {
	query, err := parseQuery(r.URL)
	deadlineErr := http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTimeout))
	if err := errors.Join(err, deadlineErr); err != nil {
		return nil, invalid("", "%v", err).Err()
	}
	for name := range query {
		if name != "displayName" {
			return nil, invalid(name, "is not a query parameter of this route, which takes displayName").Err()
		}
	}
	// Ending the call unfinished is what keeps half a body from being stored.
	ctx, cancel := context.WithCancel(metadata.AppendToOutgoingContext(r.Context(),
		"authorization", r.Header.Get("Authorization"), api.RequestIDHeader, r.Header.Get(api.RequestIDHeader)))
	defer cancel()
	stream, err := files.UploadFile(ctx)
	if err != nil {
		return nil, err
	}
	part := &pb.UploadFileRequest{
		City:        r.PathValue("city"),
		Kind:        kind,
		OrderId:     r.PathValue("order"),
		CourierId:   r.PathValue("courier"),
		DisplayName: query.Get("displayName"),
	}
	// If Send fails, the server has answered already.
	for stream.Send(part) == nil {
		data, err := io.ReadAll(io.LimitReader(r.Body, api.FilePartBytes))
		if err != nil {
			return nil, invalid("", "reading the body: %v", err).Err()
		}
		if len(data) == 0 {
			break
		}
		part = &pb.UploadFileRequest{Data: data}
	}
	answer, err := stream.CloseAndRecv()
	if err != nil {
		return nil, err
	}
	return marshaler.Marshal(answer.GetFile())
}
