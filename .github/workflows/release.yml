# This workflow has been linted, and never run. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

# Scripts take every value from the environment, so that none is read as code.
env:
  REGISTRY: ${{ vars.REGISTRY }}
  REGISTRY_USER: ${{ vars.REGISTRY_USER }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      image: ${{ steps.names.outputs.image }}
      version: ${{ steps.names.outputs.version }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check the settings and the tag
        id: names
        env:
          HAS_PASSWORD: ${{ secrets.REGISTRY_PASSWORD != '' }}
        run: |
          fail() { echo "::error::$1 See docs/releasing.md."; exit 1; }
          [[ $REGISTRY =~ ^[a-z0-9][a-z0-9.-]*(:[0-9]+)?$ ]] ||
            fail "Set the repository variable REGISTRY to a registry's host, with no scheme or path."
          [[ -n $REGISTRY_USER ]] || fail "Set the repository variable REGISTRY_USER."
          [[ $HAS_PASSWORD == true ]] || fail "Set the repository secret REGISTRY_PASSWORD."

          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] ||
            fail "The version in Cargo.toml cannot be an image's tag."
          [[ $GITHUB_REF_NAME == "v$version" ]] || fail "The tag must be v$version, as in Cargo.toml."
          for field in version appVersion; do
            grep -qxF "$field: $version" charts/unmoor/Chart.yaml || fail "The chart's $field must be $version."
          done
          printf '%s\n' "image=$REGISTRY/${GITHUB_REPOSITORY,,}" "version=$version" >>"$GITHUB_OUTPUT"

  archive:
    needs: check
    strategy:
      matrix: &platforms
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # Its C library is older than the runner's, so the binary starts on more systems.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the archive
        env:
          ARCH: ${{ matrix.arch }}
        run: |
          cargo xtask dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          mv target/dist/unmoor.yaml "target/dist/krew-$ARCH.yaml"
      - uses: actions/upload-artifact@v6
        with:
          name: archive-${{ matrix.arch }}
          path: target/dist/
          if-no-files-found: error

  image:
    needs: check
    strategy:
      matrix: *platforms
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      ARCH: ${{ matrix.arch }}
      IMAGE: ${{ needs.check.outputs.image }}
      VERSION: ${{ needs.check.outputs.version }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Log in
        env:
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$PASSWORD"
      - name: Build the image, and push it without a tag
        # With no provenance, the digest is that of one platform's manifest and not of an index.
        run: |
          docker buildx create --use --driver docker-container
          docker buildx build --file Containerfile --platform "linux/$ARCH" --provenance=false \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.version=$VERSION" \
            --output "type=image,name=$IMAGE,push=true,push-by-digest=true" \
            --metadata-file built.json .
          jq --exit-status --raw-output '."containerimage.digest"' built.json >"$ARCH.digest"
      - uses: actions/upload-artifact@v6
        with:
          name: digest-${{ matrix.arch }}
          path: ${{ matrix.arch }}.digest
          if-no-files-found: error

  registry:
    # Nothing gets a version's name until everything is built.
    needs: [check, archive, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    env:
      IMAGE: ${{ needs.check.outputs.image }}
      VERSION: ${{ needs.check.outputs.version }}
    outputs:
      digest: ${{ steps.index.outputs.digest }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: digest-*
          merge-multiple: true
          path: digests
      - name: Log in
        env:
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$PASSWORD"
          helm registry login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$PASSWORD"
      - name: Tag one image for both platforms
        id: index
        run: |
          mapfile -t built < <(sort digests/*.digest)
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "${built[@]/#/$IMAGE@}"
          docker buildx imagetools inspect "$IMAGE:$VERSION" --format '{{json .Manifest}}' >index.json
          if [[ $(jq --raw-output '.manifests[].digest' index.json | sort) != "$(sort digests/*.digest)" ]]; then
            echo "::error::$IMAGE:$VERSION does not hold the images that this run built."
            exit 1
          fi
          digest=$(jq --exit-status --raw-output .digest index.json)
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
      - name: Package the chart, with that image as its default
        env:
          DIGEST: ${{ steps.index.outputs.digest }}
        run: |
          sed -i "/^image:/,/^[a-z]/ {
            /# No image is published/d
            s|^  repository: .*|  repository: $IMAGE|
            s|^  digest: .*|  digest: $DIGEST|
          }" charts/unmoor/values.yaml
          helm package charts/unmoor
          helm template unmoor "unmoor-$VERSION.tgz" --namespace unmoor-system --kube-version 1.33.0 >rendered.yaml
          if ! grep -qF "$IMAGE@$DIGEST" rendered.yaml; then
            echo "::error::The packaged chart does not use $IMAGE@$DIGEST."
            exit 1
          fi
      - name: Push the chart
        run: helm push "unmoor-$VERSION.tgz" "oci://$IMAGE/charts"

  release:
    # The only job that can write to the repository. It runs none of the repository's code.
    needs: [check, registry]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: archive-*
          merge-multiple: true
      - name: Check the archives, and join the krew manifests
        # Each manifest ends with its list of platforms.
        run: |
          sha256sum --check ./*.sha256
          {
            sed '/^  platforms:$/q' krew-amd64.yaml
            sed --separate '1,/^  platforms:$/d' krew-*.yaml
          } >unmoor.yaml
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IMAGE: ${{ needs.check.outputs.image }}
          VERSION: ${{ needs.check.outputs.version }}
          DIGEST: ${{ needs.registry.outputs.digest }}
        run: |
          flags=(--verify-tag --title "unmoor $VERSION" --notes-file notes.md)
          [[ $VERSION != *-* ]] || flags+=(--prerelease)
          cat >notes.md <<END
          - Image: \`$IMAGE:$VERSION@$DIGEST\`
          - Chart: \`oci://$IMAGE/charts/unmoor\`, version $VERSION
          - [Changes and upgrade steps]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/v$VERSION/CHANGELOG.md)
          END
          gh release create "v$VERSION" "${flags[@]}" ./*.tar.gz ./*.sha256 unmoor.yaml
