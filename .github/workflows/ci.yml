name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      NODE_TOOLS: ${{ github.workspace }}/.ci/node
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # A test installs from this clone's git URL.
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11" # Cascadeur's own, and the oldest that the broker supports.
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm install --no-audit --no-fund --no-package-lock
        working-directory: .ci/node
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq libegl1 libgl1 # Skia links to them.
        if: runner.os == 'Linux'
      - run: uv sync --compile-bytecode
      - run: uv run ruff check . && uv run ruff format --check . && uv run lint-imports && uv run mypy
        if: runner.os == 'Linux'
      - run: .ci/javascript
        if: runner.os == 'Linux'
      - run: uv run pytest
      - run: uv run pytest -m slow
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: .ci/cascadeur-runtime
        if: runner.os == 'Linux'

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - name: Check that the tag names this version
        run: test "$(uv run --no-dev motion-broker --version)" = "motion-broker ${GITHUB_REF_NAME#v}"
      - run: uv build --wheel
      - run: uv run --no-dev motion-broker bundle --out dist --repository "$GITHUB_REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl dist/*.mcpb dist/server.json --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
