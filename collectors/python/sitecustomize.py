"""Python imports this at start-up, because `dlperf-tui run` puts its folder on PYTHONPATH.

Interpreters too old for the hook read this file too, so it keeps to the syntax that all of them have.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
try:
    if sys.version_info >= (3, 9):  # noqa: UP036
        import _dlperf

        _dlperf.start()
finally:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
    # The one that this file hides runs next, and takes its place.
    _ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
        sys.modules[__name__] = _ours
