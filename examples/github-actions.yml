# Copy this to .github/workflows/imback.yml in a project that uses imback.
# It needs no client, key or secret.
name: imback

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Name the release that your team runs, so that CI and `parity --write` agree.
  IMBACK_VERSION: latest

jobs:
  memory:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install imback
        run: go install "github.com/imback/imback/cmd/...@$IMBACK_VERSION"
      - name: Both clients get the same rules, and CODEX_PARITY.md says so
        run: imback parity --check
      - name: Fixed queries still find their notes
        if: ${{ !cancelled() }}
        run: imback regress
