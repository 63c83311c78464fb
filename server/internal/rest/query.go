package rest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/courierd/courierd/internal/lists"
)

type queryKey struct{}

// The query is checked as the gateway makes its call, since only then is the method known.
func checkUnaryQuery(
	ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	if err := checkQuery(ctx, method); err != nil {
		return err
	}
	return invoke(ctx, method, request, reply, conn, options...)
}

func checkStreamQuery(
	ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
	method string, open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	if err := checkQuery(ctx, method); err != nil {
		return nil, err
	}
	return open(ctx, desc, conn, method, options...)
}

func checkQuery(ctx context.Context, method string) error {
	query, _ := ctx.Value(queryKey{}).(url.Values)
	if len(query) == 0 {
		return nil
	}
	fullName := protoreflect.FullName(strings.ReplaceAll(method[1:], "/", "."))
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(fullName)
	descriptor, isMethod := found.(protoreflect.MethodDescriptor)
	if !isMethod {
		return fmt.Errorf("finding method %s: %w", method, err)
	}
	known := queryParameters(descriptor)
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.ContainsFunc(known, func(p parameter) bool { return name == p.jsonName || name == p.protoName }) {
			names := lists.Map(known, func(p parameter) string { return p.jsonName })
			taken := cmp.Or(strings.Join(names, ", "), "none")
			return invalid(name, "is not a query parameter of this route, which takes %s", taken).Err()
		}
	}
	return nil
}

type parameter struct{ jsonName, protoName string }

// queryParameters lists the request's fields that neither the path nor the body carries.
func queryParameters(method protoreflect.MethodDescriptor) []parameter {
	rule, _ := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
	if rule.GetBody() == "*" {
		return nil
	}
	path := cmp.Or(rule.GetGet(), rule.GetPost(), rule.GetPatch(), rule.GetPut(), rule.GetDelete())
	return leafFields(method.Input(), parameter{}, func(protoName string) bool {
		return protoName == rule.GetBody() || strings.Contains(path, "{"+protoName+"}")
	})
}

func leafFields(
	message protoreflect.MessageDescriptor, prefix parameter, skip func(protoName string) bool,
) []parameter {
	var leaves []parameter
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		name := parameter{prefix.jsonName + field.JSONName(), prefix.protoName + string(field.Name())}
		if skip(name.protoName) {
			continue
		}
		// Timestamps, durations and masks are written as one value.
		if inner := field.Message(); inner != nil && inner.ParentFile().Package() != "google.protobuf" {
			leaves = append(leaves, leafFields(inner, parameter{name.jsonName + ".", name.protoName + "."}, skip)...)
		} else {
			leaves = append(leaves, name)
		}
	}
	return leaves
}
