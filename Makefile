TOOLS := $(CURDIR)/.tools
LINT := $(TOOLS)/golangci-lint-v2.15.0/golangci-lint
CODEGEN := $(TOOLS)/oapi-codegen-v2.9.0/oapi-codegen
PACKAGES ?= ./...
BENCH ?= .
FAULTS ?= 102
SEED ?= $(shell date +%s)

.PHONY: test soak dist lint generate bench

test:
	@scripts/ensure.sh redis postgres chromium
	go test -timeout 15m $(TESTFLAGS) $(PACKAGES)

soak:
	@scripts/ensure.sh redis
	go test ./integration -run TestHistories -v -timeout 2h -parallel 3 -soak $(FAULTS) -seed $(SEED)

lint: $(LINT)
	go vet ./...
	$(LINT) run
	cd bench && go vet ./... && $(LINT) run

generate: $(CODEGEN)
	cd api/wire && $(CODEGEN) -config codegen.yaml ../openapi.yaml

bench:
	@scripts/ensure.sh redis etcd
	cd bench && go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 30m $(BENCHFLAGS)

dist:
	scripts/dist.sh

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst golangci-lint-,,$(notdir $(@D)))

$(CODEGEN):
	GOBIN=$(@D) go install github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@$(subst oapi-codegen-,,$(notdir $(@D)))
