#!/usr/bin/env bash
# Runs the interop tests. Many of them wait in real time, so a third lane of tests that only compute
# runs beside them at a lower priority. Arguments, such as a file's name, go to one plain Vitest run.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/node_modules/.bin:$PATH"

if (($# > 0)); then
  exec vitest run --project interop --project interop-background "$@"
fi

log=$(mktemp)
trap 'rm "$log"' EXIT
VITEST_MAX_WORKERS=1 nice -n 5 vitest run --project interop-background --tagsFilter '!long' >"$log" 2>&1 &
background=$!

status=0
vitest run --project interop --tagsFilter '!long' || status=$?
wait "$background" || status=$?
cat "$log"
exit "$status"
