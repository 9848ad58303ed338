name: Release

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
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # So that it runs where Visual C++'s runtime is not installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      # The wheel's licences are links.
      - run: git config --global core.symlinks true
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Name the server, which the MCP registry looks for in each package
        run: |
          echo "<!-- mcp-name: io.github.$GITHUB_REPOSITORY -->" >> packages/python/README.md
          cd packages/npm && npm pkg set "mcpName=io.github.$GITHUB_REPOSITORY"
      - run: python scripts/package dist
      - name: Install a browser, where the runner has none
        if: matrix.os == 'ubuntu-24.04-arm'
        run: sudo snap install chromium
      - name: Try the packages
        run: python tests/packages/try_packages.py dist
      # Each platform has built the same main package for npm.
      - if: matrix.os != 'ubuntu-24.04'
        run: rm dist/foveal-[0-9]*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  gather:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Add the checksums, the formula and server.json
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"
          scripts/release-files dist "$GITHUB_REPOSITORY" "$version"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --notes "See CHANGELOG.md."
