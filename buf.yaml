version: v2
modules:
  - path: proto
    lint:
      use:
        - STANDARD
        - COMMENTS
  # The messages between nodes, which are no part of the API.
  - path: server/internal/peer
  # Written by tools/protodeps, so that generating needs no schema registry.
  - path: .protodeps
breaking:
  use:
    - FILE
