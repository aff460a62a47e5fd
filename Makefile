# Where `make install` puts imback and imback-hook.
BINDIR ?= $(HOME)/.local/bin
LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w'

# The shell reads these from the environment, so that any path is safe.
export BINDIR PROJECT
expand_home = case "$$$(1)" in "~" | "~/"*) $(1)="$$HOME$${$(1)\#"~"}" ;; esac

.PHONY: run install build test lint bench eval fuzz

# Install, then set PROJECT up, or without PROJECT play the demo.
run: install
	@$(call expand_home,BINDIR); $(call expand_home,PROJECT); imback="$$(cd "$$BINDIR" && pwd)/imback"; \
	if [ -n "$$PROJECT" ]; then cd "$$PROJECT" && "$$imback" init; else "$$imback" demo; fi

install:
	@$(call expand_home,BINDIR); mkdir -p "$$BINDIR" && $(BUILD) -o "$$BINDIR/" ./cmd/... && \
	echo "Installed imback and imback-hook in $$BINDIR." && \
	case ":$$PATH:" in *":$$BINDIR:"*) ;; *) echo "Add it to PATH to run imback yourself; the hooks do not need that." ;; esac

build:
	$(BUILD) -o bin/ ./cmd/...

test:
	go test ./...

lint:
	go vet ./...
	go run $(LINT) run

bench:
	go test ./test/bench -run '^$$' -bench . -benchtime 1x -timeout 30m

eval:
	go test ./routecards ./anchor -run 'TestRetrievalQuality|TestLimitsKept' -v -count 1

# Run every fuzz target for FUZZTIME.
FUZZTIME ?= 10s
fuzz:
	@go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $$1 } /^ok/ { while (n) print $$2, names[--n] }' | \
	while read -r package name; do go test "$$package" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit 1; done
