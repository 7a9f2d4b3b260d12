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
    - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends prometheus
    - run: make lint test
    - if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: logs-jvm
        path: target/logs
  native:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v4
    - uses: graalvm/setup-graalvm@v1
      with:
        distribution: mandrel
        java-version: "25"
        cache: maven
    - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends prometheus
    - run: make test-native
    - name: Build the image, and run it as the Deployment does
      run: |
        make image IMAGE=profile-operator:ci
        docker run --rm --read-only --cap-drop=ALL --network=none --entrypoint=/manager profile-operator:ci --help
    - if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: logs-native
        path: target/logs
