"""Traces large enough to be imported on two threads, against the same events read one at a time."""

import gzip
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from support import BUILD, PROGRAM, anomalies, dlperf, report, sql

EVENTS = 20_000


def generate(form, path):
    subprocess.run([BUILD / "tests/bench/generate-trace", form, str(EVENTS), path], check=True)
    return Path(path)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return generate("kineto", tmp_path_factory.mktemp("large") / "trace.json").read_bytes()


def imported(content):
    """The report without its anomalies, those, and the stored events and tiles."""
    Path("trace").write_bytes(content)
    dlperf("import", "-o", "trace.dlperf", "trace")
    assert sql("trace.dlperf", "PRAGMA integrity_check") == [("ok",)]
    rows = [sql("trace.dlperf", f"SELECT * FROM {table}") for table in ("event", "tile")]
    document = report("trace.dlperf")
    return document, document.pop("anomalies"), rows


def test_batches_give_what_single_entries_give(text):
    document, found, rows = imported(text)
    assert found == []
    assert len(rows[0]) >= document["profile"]["events"] >= EVENTS
    assert imported(gzip.compress(text, 1)) == (document, found, rows)
    # An entry with a trailing comma is never part of a batch.
    loose = imported(text.replace(b"\n  },", b",\n  },"))
    assert (loose[0], loose[2]) == (document, rows)


def test_damage_between_batches_is_counted_and_placed(text):
    entries = text.split(b"\n  {\n")
    for i in range(5000, 25000, 5000):
        entries[i] = entries[i].replace(b'"ph"', b'"pH"')
        entries[i + 2500] = entries[i + 2500].replace(b'"pid"', b'"x": NaN, "pid"')
    damaged = b"\n  {\n".join(entries)
    _, found, _ = imported(damaged)
    counts = anomalies({"anomalies": found})
    assert (counts["malformed-event"], counts["loose-json"]) == (4, 4)
    first = damaged.rindex(b"{", 0, damaged.index(b'"pH"'))
    assert any(f"the first at byte {first} " in row["message"] for row in found)


def test_every_generated_form_holds_the_same_job():
    documents = [report(generate(form, form)) for form in ("kineto", "lean", "nsight")]
    assert documents[0]["kernels"]
    for document in documents[1:]:
        assert document["profile"]["events"] == documents[0]["profile"]["events"]
        assert document["kernels"] == documents[0]["kernels"]


def test_a_write_that_fails_at_any_stage_leaves_nothing(text):
    Path("trace.json").write_bytes(text)
    folder = Path("out")
    folder.mkdir()
    dlperf("import", "-o", "whole.dlperf", "trace.json")
    size = Path("whole.dlperf").stat().st_size
    for limit in (5000, size // 2, size - 1):

        def restrict(limit=limit):
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        command = [PROGRAM, "import", "-o", folder / "cut.dlperf", "trace.json"]
        result = subprocess.run(command, capture_output=True, text=True, preexec_fn=restrict, check=False)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert "cut.dlperf: cannot write" in result.stderr
        assert list(folder.iterdir()) == []
