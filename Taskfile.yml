version: "3"

vars:
  BUF: go tool -modfile=tools/go.mod buf

tasks:
  default:
    desc: Run every check that CI runs.
    cmds:
      - task: lint
      - task: generated
      - task: deploy
      - task: guards
      - task: test
      - task: test:web

  test:
    desc: Run the tests with the race detector.
    cmds:
      # The slowest start first.
      - go test -race -timeout 25m ./store ./server ./...
      - go test ./store ./internal/lab/bench -run 'AThousandRandomOrders|EveryPartRuns'

  test:vitess:
    desc: Run the database's tests, and a short drill, on two shards of Vitess. CI leaves this out.
    deps: [vitess]
    env:
      COURIERD_TEST_VITESS: "1"
    cmds:
      - PATH="$PWD/.vitess:$PATH" go test -count=1 -p 1 -timeout 20m ./store ./server ./cmd/courierd -run '/vitess|OnVitess'
      - PATH="$PWD/.vitess:$PATH" go run ./cmd/drill --shards 2 --for 1m --couriers 100

  vitess:
    desc: Build Vitess as one program, .vitess/vtcombo. The first time takes about five minutes of CPU.
    cmd: go -C tools/vitess build -o ../../.vitess/vtcombo vitess.io/vitess/go/cmd/vtcombo

  guards:
    desc: Check that the API, the Go packages, the flags and the stored data of every release still work.
    deps: [protodeps]
    cmds:
      - tools/releases compare
      - go test -count=1 -timeout 20m ./internal/compat

  release:add:
    desc: Record COMMIT as the next release, which every guard then checks.
    requires:
      vars: [COMMIT]
    cmd: tools/releases add {{shellQuote .COMMIT}}

  test:web:
    desc: Test the pages in Chromium, against a real server.
    deps: [web]
    env:
      # Otherwise each file of tests would link a server of its own.
      COURIERD: "{{.ROOT_DIR}}/web/node_modules/.cache/courierd"
    cmds:
      - go build -o "$COURIERD" ./cmd/courierd
      - npm --prefix web test

  web:
    desc: Build the pages, which the next Go build embeds.
    deps: [packages]
    cmd: npm --prefix web run build

  packages:
    internal: true
    run: once
    status:
      - test web/node_modules/.package-lock.json -nt web/package-lock.json
    cmd: npm --prefix web ci

  lint:
    desc: Lint the Go code, tests included, the API, the pages and the Python examples.
    deps: [protodeps, packages]
    cmds:
      - go vet ./...
      - golangci-lint run ./...
      - "{{.BUF}} lint proto"
      - go mod tidy -diff
      - npm --prefix web run check
      - ruff check --no-cache examples && ruff format --no-cache --check examples
      - mkdir -p examples/courier/generated
      - python3 -m grpc_tools.protoc -I proto -I .protodeps --pyi_out=examples/courier/generated --grpc_python_out=examples/courier/generated proto/courierd/v1/*.proto
      - mypy --config-file examples/pyproject.toml --cache-dir /dev/null

  dist:
    desc: Build the release archives in dist/. VERSION and TARGETS, such as linux/amd64, may be set.
    deps: [web]
    cmds:
      - go -C tools run ./dist {{.VERSION | default "$(git describe --tags --always --dirty)"}} {{.TARGETS}}

  deploy:
    desc: Check the files in deploy/, as far as is possible with no container engine.
    env:
      COURIERD: "{{.ROOT_DIR}}/web/node_modules/.cache/courierd"
    cmds:
      - promtool check config --syntax-only deploy/prometheus.yml
      - promtool test rules deploy/alerts_test.yml
      - COURIERD_DB_PASSWORD=check docker-compose --file deploy/compose.yml config --quiet
      - go build -o "$COURIERD" ./cmd/courierd
      - go test -count=1 ./deploy/helm

  generate:
    desc: Generate code from the .proto files and the ent schema, and copy the alert rules into the chart.
    deps: [protodeps]
    cmds:
      - cp deploy/alerts.yml deploy/helm/courierd/alerts.yml
      - "{{.BUF}} format --write proto"
      - "{{.BUF}} generate"
      - "{{.BUF}} format --write server/internal/peer"
      - "{{.BUF}} generate --template buf.gen.peer.yaml"
      - cd store/internal && go tool -modfile=../../tools/go.mod ent generate --feature sql/upsert,sql/execquery,intercept --target ./ent ./schema
      # This compiles the server, for its table of who may call what, so it comes last.
      - cd server/internal/rest && go run ./openapi3 ../../../.protodeps/whole.swagger.json courierd.openapi3.json

  generated:
    desc: Fail if generating changes any file.
    vars:
      SNAPSHOT: git ls-files --cached --others --exclude-standard -z deploy/helm proto server/internal/peer server/internal/rest store/internal/ent | xargs -0 cksum 2>&1 | sort
      BEFORE:
        sh: "{{.SNAPSHOT}} | cksum"
    cmds:
      - task: generate
      - |
        if [ "$({{.SNAPSHOT}} | cksum)" != "{{.BEFORE}}" ]; then
          git status --short
          echo "Generated code was out of date. Commit what 'task generate' has written."
          exit 1
        fi

  protodeps:
    internal: true
    run: once
    dir: tools
    cmd: go run ./protodeps ../.protodeps
