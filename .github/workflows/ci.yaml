name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true
jobs:
  jvm:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-java@v4
      with:
        distribution: temurin
        java-version: "17"
        cache: maven
    - uses: ./.github/actions/test-tools
    - run: make lint test
    - if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: logs-jvm
        path: target/logs
  native:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v4
    - uses: graalvm/setup-graalvm@v1
      with:
        distribution: mandrel
        java-version: "25"
        cache: maven
    - uses: ./.github/actions/test-tools
    - run: make test-native
    - if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: logs-native
        path: target/logs
