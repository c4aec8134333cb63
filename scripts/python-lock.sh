#!/usr/bin/env bash
# Pins every package that test/interop/requirements-direct.txt leads to, for all platforms.
set -euo pipefail
cd "$(dirname "$0")/.."

# openpi-client asks for numpy 1 and LeRobot for numpy 2. The former works with both.
echo 'numpy>=2,<2.3' | .venv/bin/uv pip compile --quiet --universal --python-version 3.12 \
  --overrides - --no-annotate --custom-compile-command 'bash scripts/python-lock.sh' \
  test/interop/requirements-direct.txt --output-file test/interop/requirements.txt
