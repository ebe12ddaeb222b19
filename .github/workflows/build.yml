name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A binary needs a C library as new as that of the system that built it, hence the older Ubuntu.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Check, test, build and self-test
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Install
        if: runner.os != 'Linux'
        run: python -m pip install --editable ".[dev]"
      - name: Test
        if: runner.os != 'Linux'
        run: python -m pytest --numprocesses auto --dist loadfile
      - name: Build
        if: runner.os != 'Linux'
        run: python -m PyInstaller --noconfirm pyinstaller.spec
      - name: Self-test on Windows
        if: runner.os == 'Windows'
        run: |
          dist/chalktree.exe self-test
          "$(echo dist/chalktree-*/chalktree.com)" self-test
      - name: Self-test on macOS
        if: runner.os == 'macOS'
        run: |
          dist/chalktree self-test
          dist/Chalktree.app/Contents/MacOS/chalktree self-test

      - uses: actions/upload-artifact@v4
        with:
          name: chalktree-${{ runner.os }}
          path: |
            dist/chalktree
            dist/chalktree.exe
            dist/*.tar.gz
            dist/*.zip
