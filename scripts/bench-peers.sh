#!/usr/bin/env bash
# Installs the benchmark's own peers in .venv/peers, where nothing sees them unless PYTHONPATH says so.
set -euo pipefail
cd "$(dirname "$0")/.."
exec 1>&2

bash scripts/python-env.sh
requirements=bench/peers/requirements.txt
cmp -s "$requirements" .venv/peers/requirements.txt && exit 0
rm -rf .venv/peers
.venv/bin/uv pip install --quiet --python .venv/bin/python --no-deps --target .venv/peers -r "$requirements"
cp "$requirements" .venv/peers/requirements.txt
