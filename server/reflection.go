package server

import (
	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// registerReflection is reflection.Register, less the messages between nodes, which are no API.
func registerReflection(server *grpc.Server) {
	public := new(protoregistry.Files)
	for file := range protoregistry.GlobalFiles.RangeFiles {
		if !isPeerFile(file) {
			_ = public.RegisterFile(file) // Files that one registry holds together cannot conflict in another.
		}
	}
	options := reflection.ServerOptions{Services: server, DescriptorResolver: public}
	grpc_reflection_v1.RegisterServerReflectionServer(server, reflection.NewServerV1(options))
	// Older tools know only this version.
	grpc_reflection_v1alpha.RegisterServerReflectionServer(server, reflection.NewServer(options))
}

func isPeerFile(file protoreflect.FileDescriptor) bool {
	return file.Package().Parent() == "courierd.peer"
}
