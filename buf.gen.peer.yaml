# The messages between nodes. They are no API, and so get no gateway and no OpenAPI.
version: v2
inputs:
  - directory: server/internal/peer
plugins:
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go]
    out: server/internal/peer
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go-grpc]
    out: server/internal/peer
    opt: paths=source_relative
