name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    steps:
      # The templates' line ends go into generated files.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.95.0
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out ${{ github.workspace }}/wheels
      - name: Try the wheel outside the checkout
        run: |
          python -m pip install wheels/*.whl
          cd "$RUNNER_TEMP"
          ptxgen query --needs sm_107f
          ptxgen check "$GITHUB_WORKSPACE/tests/check/modules/triton-sm_90a.ptx"
          python -c 'import ptxgen; assert ptxgen.eval("add.s32", 2, 3) == 5'
          ptxgen emit rust
          diff -r generated/ptx/src "$GITHUB_WORKSPACE/generated/ptx/src"
      - name: Pack the programs
        env:
          NAME: ptxgen-${{ matrix.target }}
        run: |
          mkdir "$NAME" release
          python -m zipfile --extract wheels/*.whl unpacked
          chmod +x unpacked/ptxgen-*.data/scripts/*
          cp unpacked/ptxgen-*.data/scripts/* LICENSE-* "$NAME"
          tar -czf "release/$NAME.tar.gz" "$NAME"
          cp wheels/*.whl release
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: release

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
