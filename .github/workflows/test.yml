name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Vulkan on lavapipe, os: ubuntu-24.04, backend: vulkan, adapter: llvmpipe, cc: cc }
          - { name: DX12 on WARP, os: windows-2025, backend: dx12, adapter: Basic Render, cc: gcc, features: static-dxc }
          - { name: Metal, os: macos-15, backend: metal, cc: cc }
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      WGPU_BACKEND: ${{ matrix.backend }}
      WGPU_ADAPTER_NAME: ${{ matrix.adapter }}
      FEATURES: ${{ matrix.features }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - name: Install lavapipe
        if: runner.os == 'Linux'
        run: source scripts/ensure-adapter && install_lavapipe
      # With the examples, the program shares the tests' build of wgpu.
      - run: cargo build --locked --features "$FEATURES" --bins --examples
      - run: target/debug/texfetch selftest
      - name: Self-test with FXC
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: WGPU_DX12_COMPILER=fxc target/debug/texfetch selftest
      - run: cargo test --locked --features "$FEATURES" --no-fail-fast
        if: ${{ !cancelled() }}
        env:
          # The differential tests compile C on the host, with GCC's options.
          CC: ${{ matrix.cc }}
