#!/usr/bin/env bash
# Makes .venv, with the Python packages that the interop tests, the benchmark and the ACT example
# run against. LeRobot needs Python 3.12: set PYTHON if yours is not called python3.12.
set -euo pipefail
cd "$(dirname "$0")/.."
exec 1>&2

requirements=test/interop/requirements.txt
install_bridge() {
  cmp -s bridge/pyproject.toml .venv/bridge.toml && return
  .venv/bin/uv pip install --quiet --python .venv/bin/python --no-deps --editable bridge
  cp bridge/pyproject.toml .venv/bridge.toml
}

if cmp -s "$requirements" .venv/requirements.txt; then
  install_bridge
  exit 0
fi

# Under pyenv, python3.12 runs only when that version is selected.
python="${PYTHON:-python3.12}"
PYENV_VERSION=3.12 "$python" -m venv --clear .venv || {
  echo "Could not make .venv with $python. Install Python 3.12, or set PYTHON to its path."
  exit 2
}

echo "Installing the Python peers in .venv. PyTorch makes this several GB, once."
.venv/bin/pip install --quiet --disable-pip-version-check uv==0.14.0
.venv/bin/uv pip install --quiet --python .venv/bin/python --no-deps -r "$requirements"
cp "$requirements" .venv/requirements.txt
install_bridge
