# A tag vX.Y.Z publishes the images, the bundle and the command-line binaries. It needs the repository variables
# IMAGE_PREFIX (registry and account) and MAINTAINER_EMAIL, and the secrets REGISTRY_USER and REGISTRY_PASSWORD.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  binaries:
    strategy:
      matrix:
        include:
        - {runner: ubuntu-22.04, platform: linux-amd64}
        - {runner: ubuntu-22.04-arm, platform: linux-arm64}
        - {runner: macos-14, platform: darwin-arm64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v4
    - name: The tag is the version in pom.xml
      run: grep -q "^  <version>${GITHUB_REF_NAME#v}</version>" pom.xml
    - uses: graalvm/setup-graalvm@v1
      with:
        distribution: graalvm-community
        java-version: "25"
    - run: make native
    - if: matrix.platform == 'linux-amd64'
      run: make test-native
    - run: cp target/profile-operator-runner profile-operator-${{ matrix.platform }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.platform }}
        path: profile-operator-${{ matrix.platform }}

  publish:
    needs: binaries
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    env:
      IMAGE_PREFIX: ${{ vars.IMAGE_PREFIX }}
      MAINTAINER_EMAIL: ${{ vars.MAINTAINER_EMAIL }}
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-java@v4
      with:
        distribution: temurin
        java-version: "17"
    - uses: actions/download-artifact@v4
      with:
        path: target/release
        merge-multiple: true
    - name: Sign in to the registry
      env:
        REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
        REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      run: |
        : "${IMAGE_PREFIX:?}" "${MAINTAINER_EMAIL:?}"
        printenv REGISTRY_PASSWORD | docker login --username "$REGISTRY_USER" --password-stdin "${IMAGE_PREFIX%%/*}"
    - name: Push the images and the bundle
      run: |
        version=${GITHUB_REF_NAME#v}
        image=$IMAGE_PREFIX/profile-operator:$version
        bundle=$IMAGE_PREFIX/profile-operator-bundle:$version
        # Newer than the sources, so make does not build it again.
        install target/release/profile-operator-linux-amd64 target/profile-operator-runner
        make image image-jvm IMAGE="$image"
        docker push "$image"
        docker push "$image-jvm"
        make bundle-image BUNDLE_IMAGE="$bundle" MAINTAINER_EMAIL="$MAINTAINER_EMAIL" \
          IMAGE="$(docker inspect --format '{{index .RepoDigests 0}}' "$image")" \
          PROJECT_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
          CREATED_AT="$(TZ=UTC git log -1 --format=%cd --date=format-local:%Y-%m-%dT%H:%M:%SZ)"
        docker push "$bundle"
    - name: Publish the release
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        tar -czf target/release/bundle.tar.gz bundle
        cp bundle/admission-policies.yaml target/release
        (cd target/release && sha256sum -- * > ../checksums.txt)
        gh release create "$GITHUB_REF_NAME" --generate-notes target/release/* target/checksums.txt
