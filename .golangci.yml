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
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, usestdlibvars]
  exclusions:
    rules:
      # Writes to a terminal, or to a buffered writer whose Flush is checked.
      - linters: [errcheck]
        source: fmt\.Fprint
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        gin-only-in-api:
          files: ["!**/api/*.go", "!**/bench/**"]
          deny:
            - {pkg: github.com/gin-gonic, desc: only api imports gin}
        libraries-point-down:
          files: ["**/lock/*.go", "**/coupon/*.go", "**/ticket/*.go", "**/store/*.go", "!$test"]
          deny:
            - {pkg: github.com/firstcome-go/firstcome/api, desc: api sits above the libraries}
            - {pkg: github.com/firstcome-go/firstcome/client, desc: client sits above the libraries}
            - {pkg: github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded, desc: only the binary embeds Redis}
            - {pkg: github.com/jackc, desc: pgx belongs to the examples}
        client-has-no-driver:
          files: ["**/client/**", "**/api/wire/**", "**/internal/fault/**", "**/internal/check/**", "!$test"]
          deny:
            - {pkg: github.com/redis, desc: client imports no Redis driver}
            - {pkg: github.com/firstcome-go/firstcome/internal/engine, desc: client imports no Redis driver}
            - {pkg: github.com/firstcome-go/firstcome/store, desc: client imports no Redis driver}
