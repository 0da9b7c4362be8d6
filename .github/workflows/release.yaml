name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v4
      - name: Compare the tag with the versions of the package and the chart
        run: |
          version="${GITHUB_REF_NAME#v}"
          test "$(jq -r .version package.json)" = "$version"
          grep -Fx "version: $version" charts/secretgate/Chart.yaml
          grep -Fx "appVersion: $version" charts/secretgate/Chart.yaml

  tests:
    needs: version
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: tests
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: azure/setup-helm@v4
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}

      - name: Build the package and the chart
        id: build
        run: |
          version="${GITHUB_REF_NAME#v}"
          # A registry takes no capitals.
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          npm ci
          mkdir out chart
          npm pack --pack-destination out
          cp dist/secretgate.cdx.json out
          scripts/package-chart.sh "$image" chart
          cp "chart/secretgate-$version.tgz" "out/secretgate-chart-$version.tgz"
          printf 'version=%s\nimage=%s\n' "$version" "$image" >> "$GITHUB_OUTPUT"

      - name: Publish the image
        id: image
        uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.build.outputs.image }}:${{ steps.build.outputs.version }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          provenance: mode=max
          sbom: true

      - name: Publish the chart
        id: chart
        env:
          IMAGE: ${{ steps.build.outputs.image }}
          TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm push chart/*.tgz "oci://$IMAGE/charts" > pushed 2>&1 || { cat pushed; exit 1; }
          sed -n 's/^Digest: /digest=/p' pushed >> "$GITHUB_OUTPUT"

      # On most plans, GitHub signs attestations only for a public repository.
      - if: ${{ !github.event.repository.private }}
        uses: actions/attest-build-provenance@v2
        with:
          subject-name: ${{ steps.build.outputs.image }}
          subject-digest: ${{ steps.image.outputs.digest }}
          push-to-registry: true
      - if: ${{ !github.event.repository.private }}
        uses: actions/attest-build-provenance@v2
        with:
          subject-name: ${{ steps.build.outputs.image }}/charts/secretgate
          subject-digest: ${{ steps.chart.outputs.digest }}
          push-to-registry: true
      - if: ${{ !github.event.repository.private }}
        uses: actions/attest-build-provenance@v2
        with:
          subject-path: out/*

      - run: gh release create "$GITHUB_REF_NAME" --generate-notes out/*
        env:
          GH_TOKEN: ${{ github.token }}
