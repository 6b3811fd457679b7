name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt,rust-src
      - run: rustup default 1.95.0
      # The pages are NVIDIA's, so the repository has none. The variable names a .tar.gz of them: see docs/testing.md.
      - name: Fetch the manuals
        env:
          MANUALS_URL: ${{ secrets.MANUALS_URL || vars.MANUALS_URL }}
        run: |
          mkdir "$RUNNER_TEMP/manuals"
          curl --fail --silent --show-error --location "${MANUALS_URL:?set it as docs/testing.md says}" |
            tar -xz -C "$RUNNER_TEMP/manuals"
      - run: scripts/test
        env:
          PTXGEN_MANUALS: ${{ runner.temp }}/manuals

  # What a new user has: the current stable Rust, and rustup's prebuilt `core`.
  stable:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target nvptx64-nvidia-cuda
      - run: rustup default stable
      - run: scripts/fetch-tools
      # The other tests expect the exact code of LLVM 22.
      - run: cargo test --locked --test rust -- the_examples_assemble_and cache warnings every_atomic every_shared_array
      - run: cargo test --locked --test released -- programs
