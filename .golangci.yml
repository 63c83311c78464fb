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
    - lll
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    rules:
      # Only the domain is held to forbidigo. It is all of internal but for the packages named here.
      - linters: [forbidigo]
        path-except: ^(geo|internal)/
      - linters: [forbidigo]
        path: ^internal/(compat|conns|lab|table|test[a-z]*|token|trust|version)/
  settings:
    lll:
      line-length: 120
      tab-width: 4
    gocritic:
      enabled-checks: [initClause]
    # The domain gets the time as an argument.
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
    # Imports run one way: cmd, api, app, the store, the domain, geo. docs/architecture.md has the picture.
    depguard:
      rules:
        geo:
          files: ["**/geo/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/tidwall/rtree]
        domain:
          files:
            - "**/internal/**"
            - "!**/{server,store}/internal/**"
            - "!**/internal/{compat,conns,lab,table,test*,token,trust,version}/**"
            - "!$test"
          list-mode: strict
          allow:
            - bytes$
            - cmp$
            - encoding/json$
            - errors$
            - fmt$
            - hash/fnv$
            - iter$
            - maps$
            - math$
            - math/big$
            - math/rand/v2$
            - net/netip$
            - net/url$
            - reflect$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - sync$
            - time$
            - unicode$
            - github.com/nyaruka/phonenumbers
            - github.com/paulmach/orb
            - golang.org/x/text/unicode/norm
            - github.com/courierd/courierd/geo
            - github.com/courierd/courierd/internal/
          deny:
            - { pkg: github.com/courierd/courierd/internal/compat, desc: it is not pure }
            - { pkg: github.com/courierd/courierd/internal/conns, desc: it is not pure }
            - { pkg: github.com/courierd/courierd/internal/lab, desc: it is not pure }
            - { pkg: github.com/courierd/courierd/internal/table, desc: it is not pure }
            - { pkg: github.com/courierd/courierd/internal/token, desc: it is not pure }
            - { pkg: github.com/courierd/courierd/internal/trust, desc: it is not pure }
            - { pkg: github.com/courierd/courierd/internal/version, desc: it is not pure }
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/server, desc: the server imports the store }
            - { pkg: github.com/courierd/courierd/internal/lab, desc: the lab imports the store }
            - { pkg: github.com/courierd/courierd/proto, desc: protobuf types stop at package api }
        inner-store:
          files: ["**/store/{internal,global}/**"]
          deny:
            - { pkg: github.com/courierd/courierd/store$, desc: the store imports its parts }
        ent:
          files: ["!**/store/**"]
          deny:
            - { pkg: entgo.io, desc: ent types stop at the store's edge }
        etcd:
          files: ["!**/server/internal/lease/**", "!**/internal/testetcd/**", "!$test"]
          deny:
            - { pkg: go.etcd.io, desc: only the lease package knows etcd }
        below-api:
          files: ["**/server/internal/**", "!**/server/internal/{api,rest}/**", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/proto, desc: protobuf types stop at package api }
            - { pkg: github.com/courierd/courierd/server/internal/api, desc: package api imports the rest }
        app:
          files: ["**/server/internal/{app,authn}/**", "!$test"]
          deny:
            - { pkg: google.golang.org, desc: a use case knows no transport }
            - { pkg: net/http, desc: a use case knows no transport }
        below-app:
          files: ["**/server/internal/**", "!**/server/internal/{api,app}/**", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/server/internal/app, desc: the use cases import the rest }
        peer-messages:
          files: ["!**/server/internal/peer/**"]
          deny:
            - { pkg: github.com/courierd/courierd/server/internal/peer/peerpb, desc: only package peer knows the wire }
        lab-in-server:
          files: ["**/server/**", "!**/server/internal/trial/**", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/internal/lab, desc: only a trial of settings runs the simulator }
        simulator:
          files: ["**/internal/lab/{day,sim}/**", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/server, desc: a simulation needs the domain alone }
            - { pkg: github.com/courierd/courierd/store, desc: a simulation needs the domain alone }
        client:
          files: ["**/client/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, google.golang.org, github.com/courierd/courierd/proto, github.com/courierd/courierd/geo,
            github.com/courierd/courierd/internal/pacing]
        replay:
          files: ["**/internal/lab/replay/*.go", "!$test"]
          deny:
            - { pkg: github.com/courierd/courierd/server, desc: a replay uses the API alone }
            - { pkg: github.com/courierd/courierd/store, desc: a replay uses the API alone }
        test-helpers:
          files: ["!$test", "!**/internal/test*/**"]
          deny:
            - { pkg: github.com/courierd/courierd/internal/test, desc: it is for tests }
