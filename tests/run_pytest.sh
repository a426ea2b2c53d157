#!/bin/sh
# Runs the command-line and terminal tests on $DLPERF_BUILD. Status 77 tells meson that they were skipped.
set -eu
python=.deps/test/bin/python
[ -x "$python" ] || python=python3
if ! "$python" -c 'import pytest, pyte' 2>/dev/null; then
    echo "skipped: pytest and pyte are not installed; ./dev test installs them"
    exit 77
fi
exec "$python" -m pytest -q --junitxml "$DLPERF_BUILD/meson-logs/pytest.xml" "$@"
