version: "2"
run:
  timeout: 10m
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/firstcome-go/firstcome]
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, lll, misspell, nolintlint, revive, unconvert, usestdlibvars]
  exclusions:
    rules:
      # Writes to a terminal, or to a buffered writer whose Flush is checked.
      - linters: [errcheck]
        source: fmt\.Fprint
  settings:
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports run one way: cmd → api → lock, coupon, ticket → store → internal → lua, model. Tests may import upwards.
      # A rule with an allow list denies the rest of the project, so a new package is denied until it is placed.
      rules:
        lua:
          list-mode: lax
          files:
            - "${config-path}/lua/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/lua
          deny:
            - {pkg: github.com/firstcome-go/firstcome/, desc: lua imports nothing else of the project}
        model:
          files:
            - "${config-path}/model/**"
            - "!$test"
          deny:
            - {pkg: github.com/firstcome-go/firstcome/, desc: model imports nothing else of the project}
        # testkit is test support, and sits at the top.
        internal:
          list-mode: lax
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/testkit/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/internal/
            - github.com/firstcome-go/firstcome/lua
            - github.com/firstcome-go/firstcome/model
          deny:
            - {pkg: github.com/firstcome-go/firstcome/, desc: internal imports only what is below it}
        engine:
          files:
            - "${config-path}/internal/engine/**"
            - "!$test"
          deny:
            - {pkg: net/http, desc: the engine knows nothing of HTTP}
        # Within the engine: its root → rewind → agenda, line, read → batch → link → primary.
        # Everyone else imports only the root.
        engine-upper:
          list-mode: lax
          files:
            - "${config-path}/internal/engine/agenda/**"
            - "${config-path}/internal/engine/line/**"
            - "${config-path}/internal/engine/read/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/internal/engine/batch
            - github.com/firstcome-go/firstcome/internal/engine/link
          deny:
            - {pkg: github.com/firstcome-go/firstcome/internal/engine, desc: these import only batch and link}
        engine-batch:
          list-mode: lax
          files:
            - "${config-path}/internal/engine/batch/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/internal/engine/link
          deny:
            - {pkg: github.com/firstcome-go/firstcome/internal/engine, desc: batch imports only link}
        engine-link:
          list-mode: lax
          files:
            - "${config-path}/internal/engine/link/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/internal/engine/primary
          deny:
            - {pkg: github.com/firstcome-go/firstcome/internal/engine, desc: link imports only primary}
        engine-primary:
          files:
            - "${config-path}/internal/engine/primary/**"
            - "!$test"
          deny:
            - {pkg: github.com/firstcome-go/firstcome/internal/engine, desc: primary is the lowest layer}
        engine-users:
          files:
            - "$all"
            - "!${config-path}/internal/engine/**"
          deny:
            - {pkg: github.com/firstcome-go/firstcome/internal/engine/, desc: import internal/engine itself}
        store:
          list-mode: lax
          files:
            - "${config-path}/store/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/internal/
            - github.com/firstcome-go/firstcome/lua
            - github.com/firstcome-go/firstcome/model
          deny:
            - {pkg: github.com/firstcome-go/firstcome/, desc: store imports only what is below it}
        libraries:
          list-mode: lax
          files:
            - "${config-path}/lock/**"
            - "${config-path}/coupon/**"
            - "${config-path}/ticket/**"
            - "${config-path}/rows/**"
            - "${config-path}/importfile/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/internal/
            - github.com/firstcome-go/firstcome/lua
            - github.com/firstcome-go/firstcome/model
            - github.com/firstcome-go/firstcome/rows
            - github.com/firstcome-go/firstcome/store
          deny:
            - {pkg: github.com/firstcome-go/firstcome/, desc: a library imports only store and what is below it}
        api:
          files:
            - "${config-path}/api/**"
            - "!$test"
          deny:
            - {pkg: github.com/firstcome-go/firstcome/client, desc: client sits above api}
            - {pkg: github.com/firstcome-go/firstcome/cmd, desc: cmd sits above api}
        # client and all that it may import, so that no Redis driver comes in indirectly either.
        client:
          list-mode: lax
          files:
            - "${config-path}/client/**"
            - "${config-path}/api/wire/**"
            - "${config-path}/internal/backoff/**"
            - "${config-path}/internal/callback/**"
            - "${config-path}/internal/check/**"
            - "${config-path}/internal/codec/**"
            - "${config-path}/internal/digest/**"
            - "${config-path}/internal/fault/**"
            - "${config-path}/internal/pager/**"
            - "${config-path}/internal/rawjson/**"
            - "${config-path}/internal/telemetry/**"
            - "${config-path}/internal/typed/**"
            - "${config-path}/internal/upkeep/**"
            - "${config-path}/internal/work/**"
            - "${config-path}/model/**"
            - "!$test"
          allow:
            - github.com/firstcome-go/firstcome/api/wire
            - github.com/firstcome-go/firstcome/client
            - github.com/firstcome-go/firstcome/internal/backoff
            - github.com/firstcome-go/firstcome/internal/callback
            - github.com/firstcome-go/firstcome/internal/check
            - github.com/firstcome-go/firstcome/internal/codec
            - github.com/firstcome-go/firstcome/internal/digest
            - github.com/firstcome-go/firstcome/internal/fault
            - github.com/firstcome-go/firstcome/internal/pager
            - github.com/firstcome-go/firstcome/internal/rawjson
            - github.com/firstcome-go/firstcome/internal/telemetry
            - github.com/firstcome-go/firstcome/internal/typed
            - github.com/firstcome-go/firstcome/internal/upkeep
            - github.com/firstcome-go/firstcome/internal/work
            - github.com/firstcome-go/firstcome/model
          deny:
            - {pkg: github.com/firstcome-go/firstcome/, desc: client has no Redis driver}
            - {pkg: github.com/redis, desc: client has no Redis driver}
            - {pkg: github.com/go-redsync, desc: client has no Redis driver}
            - {pkg: github.com/alicebob, desc: client has no Redis driver}
        gin:
          files:
            - "$all"
            - "!${config-path}/api/*.go"
            - "!$test"
            - "!${config-path}/cmd/firstcome/main.go" # sets gin's global mode, which a library must not
            - "!${config-path}/bench/**"
          deny:
            - {pkg: github.com/gin-gonic, desc: only api imports gin}
        testkit:
          files:
            - "$all"
            - "!${config-path}/internal/testkit/**"
            - "!${config-path}/bench/**"
            - "!${config-path}/integration/**"
            - "!$test"
          deny:
            - {pkg: github.com/firstcome-go/firstcome/internal/testkit, desc: testkit is only for tests}
