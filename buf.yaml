version: v2
modules:
  - path: proto
    lint:
      use:
        - STANDARD
        - COMMENTS
  # Written by tools/protodeps, so that generating needs no schema registry.
  - path: .protodeps
breaking:
  use:
    - FILE
