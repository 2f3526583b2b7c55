# Runs a package's checks on four machines, and judges them as one run.
# Copy it to .github/workflows/. Keep your `cargo test` job too: a shard replays no saved input.
name: smallscope

on: [push, pull_request]

permissions:
  contents: read

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Build the command from the git or path dependency that the tests use
        run: |
          library=$(cargo metadata --format-version 1 | python3 -c '
          import json, sys
          print(next(p["manifest_path"] for p in json.load(sys.stdin)["packages"] if p["name"] == "smallscope"))')
          cargo install --locked --path "$(dirname "$library")/cli" --root tool
      - uses: actions/upload-artifact@v4
        with:
          name: tool
          path: tool/bin/smallscope

  shard:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tool
          path: tool
      # Exit code 1 is a counterexample, which the merge reports. Add your own flags here, such as
      # `--scope 7`, `--skip NAME` for each `#[ignore]`d check, and `-- --release` at the end.
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x tool/smallscope
          tool/smallscope check --json --shard "$SHARD/$SHARDS" > "shard-$SHARD.json" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: shard
    # A job that is skipped counts as passed, so this one runs after a broken shard too, and fails.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Judge the whole run
        run: |
          chmod +x smallscope
          ./smallscope merge shard-*.json --report report.html --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: |
            report.html
            junit.xml
