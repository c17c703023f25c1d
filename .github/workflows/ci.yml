# Tests on the three systems. For a tag, it also builds the packages, which are kept with the run.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, .ci/full]
    runs-on: ubuntu-latest
    # The scripts are written for Debian 12, and the sandbox's tests make namespaces and mounts.
    container:
      image: rust:1-bookworm
      options: --privileged --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Allow user namespaces
        run: echo 0 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
      - run: ${{ matrix.script }}

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      # A test that lacks one of these fails, and is not skipped. The runners' images bring the first three.
      JUDGE_TEST_REQUIRE: c,cpp,rust,python
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: cargo test --locked

  packages:
    if: github.ref_type == 'tag'
    needs: [linux, others]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

  wheels:
    if: github.ref_type == 'tag'
    needs: [linux, others]
    strategy:
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx run maturin build --release --locked --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: dist
