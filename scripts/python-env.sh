#!/usr/bin/env bash
# Makes .venv, with the Python packages that the interop tests and the benchmark run against.
set -euo pipefail
cd "$(dirname "$0")/.."

requirements=test/interop/requirements.txt
cmp -s "$requirements" .venv/requirements.txt && exit 0

"${PYTHON:-python3}" -m venv --clear .venv
.venv/bin/pip install --quiet --disable-pip-version-check -r "$requirements"
cp "$requirements" .venv/requirements.txt
