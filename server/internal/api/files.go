package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/store"
)

// FilePartBytes is the size of the parts in which files travel.
const FilePartBytes = 256 << 10

type fileService struct {
	pb.UnsafeFileServiceServer
	*API
}

func (s fileService) UploadFile(stream grpc.ClientStreamingServer[pb.UploadFileRequest, pb.UploadFileResponse]) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return refusal.Invalid("", "the upload has no parts")
	}
	if err := cmp.Or(err, admit(ctx, first)); err != nil {
		return err
	}
	// A refusal should come before the bytes have crossed a phone's network.
	city, kind, by := first.GetCity(), enumName[order.FileKind](first.GetKind()), callerOf(ctx).actor()
	o, err := s.checkUpload(ctx, first)
	if err != nil {
		return err
	}
	data, err := readParts(stream, first.GetData())
	if err != nil {
		return err
	}
	f, err := blob.Describe(city, kind, first.GetDisplayName(), data)
	if err != nil {
		return err
	}
	if stored, repeat := o.Proof.File(f.ID); repeat {
		return stream.SendAndClose(&pb.UploadFileResponse{File: fileProto(stored)})
	}
	if err := s.Blobs.Put(ctx, f, data); err != nil {
		return err
	}
	// Bytes that no row names would never be erased, so a caller who hangs up does not stop this.
	if ctx = context.WithoutCancel(ctx); kind == order.Document {
		f, err = s.Store.Shard(city).AddDocument(ctx, first.GetCourierId(), f)
	} else {
		f, err = s.Store.Shard(city).AddProof(ctx, o.ID, f, by)
	}
	if err != nil {
		return err
	}
	return stream.SendAndClose(&pb.UploadFileResponse{File: fileProto(f)})
}

// checkUpload returns the order, or for a document the zero Order.
func (s fileService) checkUpload(ctx context.Context, first *pb.UploadFileRequest) (o order.Order, err error) {
	who, document := callerOf(ctx), first.GetKind() == pb.FileKind_FILE_KIND_DOCUMENT
	if (first.GetCourierId() != "") != document || (first.GetOrderId() != "") == document {
		return o, refusal.Invalid("kind", "a document needs a courier_id alone, and a photo or signature an order_id alone")
	}
	if document {
		_, err = s.documents(ctx, first.GetCity(), first.GetCourierId())
		return o, err
	}
	if who.Role == access.Courier {
		if _, err := s.riderOf(ctx); err != nil {
			return o, err
		}
	}
	if o, err = s.Store.Shard(first.GetCity()).Order(ctx, first.GetOrderId()); err != nil {
		return o, err
	}
	// At the limit, the file may yet turn out to be a repeat.
	if err := o.CheckFile(order.File{}, who.actor()); refusal.ReasonOf(err) != refusal.LimitReached {
		return o, err
	}
	return o, nil
}

func readParts(stream grpc.ClientStreamingServer[pb.UploadFileRequest, pb.UploadFileResponse], data []byte) ([]byte, error) {
	for len(data) <= blob.MaxBytes {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
		data = append(data, part.GetData()...)
	}
	return nil, refusal.Invalid("data", "is over the limit of %d MiB", blob.MaxBytes>>20)
}

func (s fileService) DownloadFile(request *pb.DownloadFileRequest, stream grpc.ServerStreamingServer[pb.DownloadFileResponse]) (err error) {
	ctx := stream.Context()
	var files []order.File
	switch {
	case (request.GetOrderId() == "") == (request.GetCourierId() == ""):
		return refusal.Invalid("order_id", "give either it or a courier_id")
	case request.GetCourierId() != "":
		files, err = s.documents(ctx, request.GetCity(), request.GetCourierId())
	default:
		var o order.Order
		o, err = s.visibleOrder(ctx, request.GetCity(), request.GetOrderId())
		files = o.Proof.Files
	}
	i := slices.IndexFunc(files, func(f order.File) bool { return f.ID == request.GetId() })
	if err != nil || i < 0 {
		return cmp.Or(err, store.FileNotFound(request.GetId()))
	}
	data, err := s.Blobs.Get(ctx, files[i].Path)
	if err != nil {
		return err
	}
	described := fileProto(files[i])
	for part := range slices.Chunk(data, FilePartBytes) {
		if err := stream.Send(&pb.DownloadFileResponse{File: described, Data: part}); err != nil {
			return err
		}
		described = nil
	}
	return nil
}

func (s fileService) ListDocuments(ctx context.Context, request *pb.ListDocumentsRequest) (*pb.ListDocumentsResponse, error) {
	files, err := s.documents(ctx, request.GetCity(), request.GetCourierId())
	return &pb.ListDocumentsResponse{Documents: lists.Map(files, fileProto)}, err
}

func (s fileService) DeleteDocument(ctx context.Context, request *pb.DeleteDocumentRequest) (*pb.DeleteDocumentResponse, error) {
	return &pb.DeleteDocumentResponse{}, s.Store.Shard(request.GetCity()).DeleteDocument(ctx, request.GetCourierId(), request.GetId())
}

// documents checks the role too, since a merchant's or customer's ID may equal a courier's.
func (s fileService) documents(ctx context.Context, city, courierID string) ([]order.File, error) {
	if who := callerOf(ctx); !who.isStaff() && (who.Role != access.Courier || who.Subject != courierID) {
		return nil, refusal.New(refusal.PermissionDenied, "a courier's documents are for them, admins and dispatchers")
	}
	return s.Store.Shard(city).Documents(ctx, courierID)
}

func fileProto(f order.File) *pb.File {
	return &pb.File{
		Id: f.ID, Kind: enumProto[pb.FileKind](f.Kind), DisplayName: f.Name, ContentType: f.ContentType,
		SizeBytes: int32(f.Bytes), CreateTime: timeProto(f.CreateTime),
	}
}
