name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and tries the archives, and publishes nothing

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: .ci/release
      - if: runner.os == 'Linux'
        run: sudo .ci/empty-root
      - name: Install the archive and check a plan with it
        uses: ./
        with:
          plan: corpus/plans/aws-stack-tf115.json
          policy: templates/protect-from-deletion.rego
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*.tar.gz*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      # The pattern matches nothing, and so fails, unless the tag is the version in Cargo.toml.
      - run: gh release create "$TAG" --verify-tag --title "$TAG" --notes 'See CHANGELOG.md.' plan-sanitize-"${TAG#v}"-*
        env:
          TAG: ${{ github.ref_name }}
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
