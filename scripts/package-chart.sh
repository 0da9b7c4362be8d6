#!/usr/bin/env bash
# package-chart.sh IMAGE FOLDER: packages the chart into FOLDER, with IMAGE as its default image.repository.
# No digest goes in: it would outlast a user's own repository or tag.
set -euo pipefail
image=$1 folder=$2
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
cp -r "$(dirname "$0")/../charts/secretgate" "$copy"
sed -i "s|^  repository: .*|  repository: $image|" "$copy/secretgate/values.yaml"
helm package "$copy/secretgate" --destination "$folder"
