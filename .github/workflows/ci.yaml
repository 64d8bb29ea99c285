name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The tests' programs are Debian's builds.
    container: python:3.11-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
