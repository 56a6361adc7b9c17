#!/bin/sh
# Fails if the register in this folder is invalid, untrue to its sources or stale.
# Run it from the repository's root, so that the paths in register.sarif start there.
set -u
here=$(dirname "$0")
tercet=${TERCET:-npx --no tercet}
status=0

$tercet register validate "$here/register.json" --sources "$here" --strict --format sarif >register.sarif
$tercet register validate "$here/register.json" --sources "$here" --strict || status=$?
$tercet register build "$here/overlay.json" --out "$here/register.json" --check || status=$?
exit $status
