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
          - {os: ubuntu-latest, target: x86_64-unknown-linux-musl}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-latest, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build the wheel, and with it the program
        run: |
          # Rust links musl targets statically, so one wheel serves both C libraries.
          tags=()
          if [[ $TARGET == *-musl ]]; then tags=(--compatibility manylinux_2_17 musllinux_1_2); fi
          pipx run maturin build --profile dist --locked --target "$TARGET" --out dist "${tags[@]}"
      - name: Pack the program
        run: |
          program=yamlkeep
          if [[ $TARGET == *-windows-* ]]; then program=yamlkeep.exe; fi
          cp "target/$TARGET/dist/$program" .
          tar -czf "dist/yamlkeep-$TARGET.tar.gz" "$program" LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum yamlkeep-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes yamlkeep-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
