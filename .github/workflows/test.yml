name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --workspace --locked --no-run
      - name: Say what the runner has
        run: target/debug/foveal doctor
      # One at a time, since they share the screen. The runner's own Chrome is the browser.
      - name: Smoke tests
        if: ${{ !cancelled() }}
        run: cargo test --workspace --locked --test native -- --test-threads 1
      - name: Unit and property tests
        if: ${{ !cancelled() }}
        run: cargo test --workspace --locked --no-fail-fast --lib --bins --test core --test vision --test agent --test protocol --test engine --test supervised --test win32 --test macos

  linux:
    runs-on: ubuntu-latest
    # The tests' applications are Debian's, and Ubuntu has Chromium only as a snap.
    container:
      image: node:20-bookworm
      options: --init --shm-size 1g
    timeout-minutes: 90
    env:
      PIP_BREAK_SYSTEM_PACKAGES: 1
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install Rust
        run: |
          scripts/install-needs run
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
