name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: azure/setup-helm@v4
      - name: Build the package, the chart and the image
        run: |
          version="${GITHUB_REF_NAME#v}"
          npm ci
          mkdir out
          npm pack --pack-destination out
          helm package charts/secretgate
          # Each of these fails unless its version is the tag's.
          test -f "out/secretgate-$version.tgz"
          mv "secretgate-$version.tgz" "out/secretgate-chart-$version.tgz"
          docker build -t "secretgate:$version" .
          docker save "secretgate:$version" | gzip > "out/secretgate-image-$version.tar.gz"
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes out/*
        env:
          GH_TOKEN: ${{ github.token }}
