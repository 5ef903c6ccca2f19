# Tests and builds scdtui on each system when a version is tagged, and attaches the programs to a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-22.04, name: linux-x86_64, program: scdtui}
          - {os: macos-14, name: macos-arm64, program: scdtui}
          # Windows always has an ODBC driver manager, so its program can reach SQL Server.
          - {os: windows-2022, name: windows-x86_64, program: scdtui.exe, features: odbc}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      FEATURES: ${{ matrix.features }}
      PROGRAM: ${{ matrix.program }}
      ARCHIVE: scdtui-${{ github.ref_name }}-${{ matrix.name }}.zip
      INSTA_UPDATE: "no"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Test
        run: cargo test --locked --features "$FEATURES"
      - name: Build
        run: cargo build --release --locked --features "$FEATURES"
      - name: Try the program
        run: |
          "target/release/$PROGRAM" demo --write "$RUNNER_TEMP/starter"
          "target/release/$PROGRAM" check "$RUNNER_TEMP/starter"
      - name: Pack
        run: |
          cp "target/release/$PROGRAM" .
          7z a "$ARCHIVE" "$PROGRAM" README.md CHANGELOG.md LICENSE docs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ARCHIVE }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum scdtui-*.zip > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes scdtui-*.zip SHA256SUMS
