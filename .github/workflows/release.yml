name: Release binaries

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Not the latest system, so that the binary needs an older C library.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, program: foveal }
          - { os: macos-latest, target: aarch64-apple-darwin, program: foveal }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, program: foveal.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: ${{ matrix.program }}
      # So that it runs where Visual C++'s runtime is not installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - run: cargo build --release --locked --package foveal --target "$TARGET"
      - name: Try it on the runner's browser
        run: '"target/$TARGET/release/$PROGRAM" demo'
      # An artifact by itself would lose the program's permission to run.
      - name: Pack
        run: tar -czf "foveal-$TARGET.tar.gz" README.md LICENSE-MIT LICENSE-APACHE -C "target/$TARGET/release" "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: foveal-${{ matrix.target }}
          path: foveal-${{ matrix.target }}.tar.gz
          if-no-files-found: error
