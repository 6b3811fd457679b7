name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: lint
      - run: scripts/lint

  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: quick
      - run: scripts/test --quick

  test:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    env:
      MANUALS_URL: ${{ secrets.MANUALS_URL || vars.MANUALS_URL }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: forms
            command: cargo test --locked --no-fail-fast --test forms --test scrape && cargo test --locked -p ptxgen-forms --test oracles && cargo test --locked -p ptxgen-runner --test launches
          - name: rust
            command: cargo test --locked --no-fail-fast --test rust
          - name: released
            command: cargo test --locked --no-fail-fast --test released
          - name: commands
            command: cargo test --locked --no-fail-fast --test cli --test emit && cargo test --locked --workspace --doc
          - name: database
            command: cargo test --locked --no-fail-fast --test database --test api
          - name: check
            command: cargo test --locked --no-fail-fast --test check
          - name: install
            command: scripts/test-install wheel && scripts/test-install git && scripts/test-install packages
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          cache: ${{ matrix.name }}
      # The pages are NVIDIA's, so the repository has none. The variable names a .tar.gz of them: see docs/testing.md.
      # Without it a fork reports the tests that read a manual as ignored, and any other run fails.
      - name: Fetch the manuals
        if: env.MANUALS_URL != '' || !(github.event.repository.fork || github.event.pull_request.head.repo.fork)
        run: |
          mkdir "$RUNNER_TEMP/manuals"
          curl --fail --silent --show-error --location "${MANUALS_URL:?set it as docs/testing.md says}" |
            tar -xz -C "$RUNNER_TEMP/manuals"
          echo "PTXGEN_MANUALS=$RUNNER_TEMP/manuals" >>"$GITHUB_ENV"
      - run: scripts/fetch-tools --all
      - run: ${{ matrix.command }}

  # What a new user has: the current stable Rust, and rustup's prebuilt `core`.
  stable:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target nvptx64-nvidia-cuda
      - run: rustup default stable
      - uses: Swatinem/rust-cache@v2
      - run: scripts/fetch-tools
      # The other tests expect the exact code of LLVM 22.
      - run: cargo test --locked --test rust -- the_examples_assemble_and cache warnings every_atomic every_shared_array
      - run: cargo test --locked --test released -- programs
