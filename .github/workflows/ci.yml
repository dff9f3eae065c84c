name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        stage: [lint, gcc, python, cross, windows, clang, asan, tsan, exhaustive]
    steps:
      # Without git, the checkout is a plain archive, and the lint cannot list the files.
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run ${{ matrix.stage }}

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: make test-all CMAKE_FLAGS=-DEBB_WERROR=ON
      - run: make test-python
      # A hosted runner has a virtual GPU, which is slow.
      - run: make gpu-check LOGS=gpu-check-logs PATIENCE=2 DEADLINE=2400
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gpu-check-logs
          path: gpu-check-logs

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ucrt64, clang64]
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: ${{ matrix.system }}
          pacboy: cc:p omp:p cmake:p ninja:p ${{ matrix.system == 'ucrt64' && 'fc:p' || '' }}
      - run: cmake -B build -G Ninja
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure --parallel 4
      - run: cmake --install build --prefix prefix && prefix/bin/ebbpool devices
