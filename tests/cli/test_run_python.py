"""How the Python hook is loaded, and how its records are read. tests/frameworks has the real frameworks."""

import sys
from pathlib import Path

import pytest
from recording import PROFILE, RUN, calls, message, needs_collector, query, record
from support import anomalies, dlperf, error_line, report

pytestmark = needs_collector

# Stands in for the calls that PyTorch's optimizers and annotations lead to.
STEPS = """
from _dlperf import spool
def annotate(name):
    spool.push(spool.ANNOTATIONS, name.encode())
    spool.pop(spool.ANNOTATIONS)
spool.begin_iteration()
for step in range(6):
    annotate(f"step {step}")
    %s
    spool.end_iteration()
annotate("after")
"""


def python(code, *options, env=None):
    return dlperf(RUN[0], *options, *RUN[1:], sys.executable, "-c", code, env=env)


def write_module(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return {"PYTHONPATH": str(Path(path.split("/")[0]).absolute())}


@pytest.mark.parametrize("path", ["", "/nowhere"])
def test_the_search_path_is_as_without_the_hook_and_nothing_heavy_is_loaded(path):
    code = "import sys; print(sys.path, {'ctypes', 'typing', 'threading'} & set(sys.modules))"
    hooked, alone = (python(code, *options, env={"PYTHONPATH": path}) for options in ([], ["--no-python"]))
    assert hooked.stdout == alone.stdout
    assert report(PROFILE)["profile"]["processes"] == 0


def test_no_python_leaves_the_hook_out():
    code = (
        "import os, sys; print('_dlperf' in sys.modules, repr(os.environ['PYTHONPATH']) == repr('/nowhere'))"
    )
    assert python(code, env={"PYTHONPATH": "/nowhere"}).stdout == "True False\n"
    assert python(code, "--no-python", env={"PYTHONPATH": "/nowhere"}).stdout == "False True\n"
    assert "--no-python" in error_line("run", "--ops", "--no-python", "true", status=2)


def test_an_existing_sitecustomize_runs_once_and_keeps_its_name():
    env = write_module("site/sitecustomize.py", "print('customised'); answer = 42")
    assert python("import sitecustomize; print(sitecustomize.answer)", env=env).stdout == "customised\n42\n"


def test_a_failing_sitecustomize_is_reported_as_its_own_fault():
    env = write_module("site/sitecustomize.py", "import absent_module")
    result = python("print('ran')", env=env)
    assert result.stdout == "ran\n"
    assert "No module named 'absent_module'" in result.stderr


def test_a_torch_that_the_hook_cannot_use_is_reported_once_and_imports_as_ever():
    env = write_module("site/torch/__init__.py", "nn = None")
    code = (
        "import importlib.util; importlib.util.find_spec('torch'); import torch\n"
        "print(type(torch.__loader__).__name__, torch.__spec__.loader is torch.__loader__)"
    )
    assert python(code, env=env).stdout == "SourceFileLoader True\n"
    document = report(PROFILE)
    assert anomalies(document)["python-hook-failed"] == 1
    assert "AttributeError" in message(document, "python-hook-failed")


@pytest.mark.parametrize(
    ("options", "flag"),
    [(["-I"], "-I"), (["-uE"], "-E"), (["-W", "ignore", "-S"], "-S"), (["-Wignore::ImportWarning"], None)],
)
def test_a_python_that_keeps_the_hook_out_is_explained(options, flag):
    document = record(sys.executable, *options, "-c", "pass", "-I")
    assert ("python-isolated" in anomalies(document)) == bool(flag)
    assert not flag or flag in message(document, "python-isolated")


def steps_by_iteration():
    return dict(query("SELECT name, iteration FROM events WHERE name LIKE 'step %' OR name = 'after'"))


def test_optimizer_steps_end_iterations():
    document = record(sys.executable, "-c", STEPS % "pass")
    assert steps_by_iteration() == {f"step {step}": step + 1 for step in range(6)} | {"after": None}
    assert calls(document)["iteration"] == 6
    assert query("SELECT count(*) FROM events WHERE kind = 'mark'") == [(0,)]


def test_the_iterations_option_counts_optimizer_steps():
    record(sys.executable, "-c", STEPS % "pass", options=["--iterations", "2"])
    assert steps_by_iteration() == {"step 1": 1, "step 2": 2}


@pytest.mark.parametrize(("options", "count"), [([], 6), (["--iterations", "4"], 4)])
def test_a_programs_own_iterations_replace_those_of_its_optimizer(options, count):
    document = record(sys.executable, "-c", STEPS % "annotate('iteration')", options=options)
    assert calls(document)["iteration"] == count
