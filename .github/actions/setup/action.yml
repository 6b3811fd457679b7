name: Set up
description: Installs the project's Rust, and restores one job's caches of cargo's files and of the fetched tools

inputs:
  cache:
    description: A name that no other job's cache has
    required: true

runs:
  using: composite
  steps:
    - run: |
        rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt,rust-src
        rustup default 1.95.0
      shell: bash
    - uses: Swatinem/rust-cache@v2
      with:
        key: ${{ inputs.cache }}
    - uses: actions/cache@v4
      with:
        path: .tools
        key: tools-${{ inputs.cache }}-${{ hashFiles('scripts/fetch-*', 'scripts/lint-scripts', 'scripts/linters/**') }}
