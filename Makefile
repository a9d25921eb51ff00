TOOLS := $(CURDIR)/.tools
LINT := $(TOOLS)/golangci-lint-v2.15.0/golangci-lint
CODEGEN := $(TOOLS)/oapi-codegen-v2.9.0/oapi-codegen
# A pattern does not cross from one module of go.work into another. The slowest tests come first, and so start first.
PACKAGES ?= ./integration/... ./... ./examples/postgres/...
BENCH ?= .
FAULTS ?= 100
# How many histories a soak runs side by side. They mostly wait.
HISTORIES ?= 8
SEED ?= $(shell date +%s)

.PHONY: test short soak dist lint generate tidy bench

# Go's cache of test results does not see the programs that a test builds, or the files of another module.
# The fault tests mostly wait, so more of them run at once than two cores would allow.
test:
	@scripts/ensure.sh redis postgres chromium ip python3
	go test -count=1 -timeout 15m -parallel 4 $(TESTFLAGS) $(PACKAGES)

short:
	@scripts/ensure.sh redis
	go test -count=1 -short $(TESTFLAGS) $(PACKAGES)

soak:
	@scripts/ensure.sh redis ip
	go test ./integration -run TestHistories -v -timeout 2h -parallel $(HISTORIES) -artifacts \
		-soak $(FAULTS) -seed $(SEED)

lint: $(LINT)
	@scripts/ensure.sh luacheck
	luacheck lua deploy bench/single.lua
	go vet $(PACKAGES) ./bench/...
	$(LINT) run $(PACKAGES) ./bench/...

generate: $(CODEGEN)
	cd api/wire && $(CODEGEN) -config codegen.yaml ../openapi.yaml
	cd api && go run ./internal/generate
	go run ./internal/schema/generate

tidy:
	go list -m -f '{{.Dir}}' | xargs -I{} go -C {} mod tidy

bench:
	@scripts/ensure.sh redis etcd
	cd bench && go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 90m $(BENCHFLAGS)

dist:
	scripts/dist.sh

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst golangci-lint-,,$(notdir $(@D)))

$(CODEGEN):
	GOBIN=$(@D) go install github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@$(subst oapi-codegen-,,$(notdir $(@D)))
