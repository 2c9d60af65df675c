name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, only: "" }
          - { os: macos-latest, only: --only=darwin-arm64 } # it links with Apple's libraries, which zig does not have
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
        with:
          environment-name: release
          create-args: zig=0.15.2
      - shell: bash -el {0}
        env:
          ONLY: ${{ matrix.only }}
        run: scripts/release "$GITHUB_REF_NAME" ${ONLY:+"$ONLY"}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/cudalint-*

  try:
    needs: build
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Lint a project with this system's wheel
        shell: bash
        run: |
          pip install --no-index --pre --find-links dist --only-binary :all: cudalint
          cudalint --fail-on never internal/integration/testdata/project | tee report.txt
          grep -q host-read-before-sync report.txt

  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- cudalint-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./cudalint-* SHA256SUMS
