version: "2"

run:
  timeout: 10m

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/courierd/courierd]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(geo|internal/(audit|courier|dispatch|ledger|order|pricing|refusal|report|settings|travel|webhook|zone))/
  settings:
    # Pure packages get the time as an argument.
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
    # Imports run one way: cmd, server, store, the pure packages, geo.
    depguard:
      rules:
        geo:
          files: ["**/geo/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/tidwall/rtree]
        pure:
          files:
            - "**/internal/{audit,courier,dispatch,dispatch/*,ledger,order,pricing,refusal,report,settings,travel,webhook,zone}/*.go"
            - "!**/store/**"
            - "!$test"
          list-mode: strict
          allow:
            - bytes$
            - cmp$
            - encoding/json$
            - errors$
            - fmt$
            - iter$
            - maps$
            - math$
            - math/big$
            - net/netip$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - time$
            - unicode$
            - github.com/paulmach/orb
            - golang.org/x/text/unicode/norm
            - github.com/courierd/courierd/geo
            - github.com/courierd/courierd/internal/courier
            - github.com/courierd/courierd/internal/ledger
            - github.com/courierd/courierd/internal/dispatch
            - github.com/courierd/courierd/internal/order
            - github.com/courierd/courierd/internal/pricing
            - github.com/courierd/courierd/internal/refusal
            - github.com/courierd/courierd/internal/settings
            - github.com/courierd/courierd/internal/travel
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/server, desc: the server imports the store }
            - { pkg: github.com/courierd/courierd/proto, desc: protobuf types stop at the server's edge }
        ent:
          files: ["!**/store/**"]
          deny:
            - { pkg: entgo.io, desc: ent types stop at the store's edge }
        etcd:
          files: ["!**/server/internal/lease/**", "!**/internal/testetcd/**", "!$test"]
          deny:
            - { pkg: go.etcd.io, desc: only the lease package knows etcd }
        inner-server:
          files: ["**/server/internal/{alerts,blob,city,cluster,fleet,guard,janitor,lease,outbox,peer,roads,sandbox,watch}/**"]
          deny:
            - { pkg: github.com/courierd/courierd/proto, desc: protobuf types stop at the server's edge }
        peer-messages:
          files: ["!**/server/internal/peer/**"]
          deny:
            - { pkg: github.com/courierd/courierd/server/internal/peer/peerpb, desc: only the peer package knows the wire }
        client:
          files: ["**/client/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, google.golang.org, github.com/courierd/courierd/proto]
        replay:
          files: ["**/internal/lab/replay/*.go", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/server, desc: a replay uses the API alone }
            - { pkg: github.com/courierd/courierd/store, desc: a replay uses the API alone }
        test-helpers:
          files: ["!$test", "!**/internal/test*/**"]
          deny:
            - { pkg: github.com/courierd/courierd/internal/test, desc: it is for tests }
