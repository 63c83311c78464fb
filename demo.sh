#!/bin/sh
# Builds the web pages if npm is there, and starts the demo. Its arguments go to the demo.
set -eu
cd "$(dirname "$0")"
if command -v npm >/dev/null; then
  [ web/node_modules/.package-lock.json -nt web/package-lock.json ] || npm --prefix web ci >&2
  npm --prefix web run --silent build >&2
else
  echo "npm is not installed, so this is the server without its web pages." >&2
fi
echo "Building courierd, which takes a few minutes the first time." >&2
# Unlike go run, this lets a signal reach the demo.
go build -o bin/ ./cmd/courierd
exec bin/courierd demo "$@"
