"""Each mistake gets one line, its documented status, and loses nothing."""

import gzip
import random
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from kineto import Trace
from support import PROGRAM, SYNTHETIC, dlperf, error_line, sql


@pytest.fixture
def profile():
    dlperf("import", "-o", "good.dlperf", SYNTHETIC)
    return Path("good.dlperf")


@pytest.mark.parametrize("command", ["view", "report", "import"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"\x1f\x8b\x08 damaged", "gzip"),
        (b"hello\n", "not a recognised trace"),
        (b'{"name": "package"}', "no trace events"),
        (b"[1, 2]", "no trace events"),
        (b'{"traceEvents": [{"foo": 1}]}', "none of its events"),
        (b'[{"ph": "X", "ts": "soon"}]', "none of its events"),
        (b'{"traceEvents": [{"ph": "X", "na', "byte 17"),
        (b"[" * 1000, "nested"),
    ],
)
def test_unusable_files(command, content, cause):
    if content is not None:
        Path("input").write_bytes(content)
    line = error_line(command, "./input")
    assert line.startswith("dlperf-tui: ./input: ")
    assert cause in line
    assert {path.name for path in Path().iterdir()} <= {"input"}


@pytest.mark.parametrize("keep", [1, 50, 100, 4096, 50_000, -1])
def test_a_truncated_profile(profile, keep):
    profile.write_bytes(profile.read_bytes()[:keep])
    assert "truncated" in error_line("report", profile)


def test_a_profile_from_a_newer_version(profile):
    sql(profile, "PRAGMA user_version = 99")
    assert "newer dlperf-tui (format 99" in error_line("report", profile)


def test_someone_elses_database():
    sql("other.sqlite", "CREATE TABLE t (x)")
    assert "not a dlperf-tui profile" in error_line("report", "other.sqlite")


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE lane",
        "DELETE FROM run",
        "DELETE FROM string WHERE id > 5",
        "UPDATE track SET process = 7",
        "UPDATE layer SET category = 200",
        "UPDATE label SET part = 6",
        "UPDATE event SET links = x'ffffffffff'",
        "UPDATE event SET duration_ns = -5",
    ],
)
def test_a_damaged_profile(profile, damage):
    sql(profile, damage)
    assert "is damaged" in error_line("report", "--iteration", 2, profile)


def test_scribbling_on_a_profile_never_crashes(profile):
    original = profile.read_bytes()
    filled = [index for index, byte in enumerate(original) if byte]
    statuses = set()
    for seed in range(60):
        generator = random.Random(seed)
        damaged = bytearray(original)
        for index in generator.sample(filled, 4):
            damaged[index] = generator.randrange(256)
        profile.write_bytes(damaged)
        statuses.add(
            subprocess.run(
                [PROGRAM, "report", "--iteration=2", profile], capture_output=True, check=False
            ).returncode
        )
    assert statuses == {0, 1}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("losses: [a]\npredict_function: [x]\n", 2, "unknown key 'predict_function'"),
        ("\n\nlosses:\n  - *Loss\n", 4, "put quotes"),
        ("losses: [a\nbackward: b\n", 2, "YAML"),
        ("categories:\n  - matmul: [a]\n  - magic: [b]\n", 3, "unknown key 'magic'"),
        ("categories: [a]\n", 1, "expected a key"),
        ("losses:\n  - {a: b}\n", 2, "expected a pattern"),
        ("thresholds:\n  warmup_percent: 1.5\n", 2, "whole number"),
        ("losses: &a [*a]\n", 1, "expected a pattern"),
        ("losses: a\n---\nlosses: b\n", 3, "second YAML document"),
        ("findings:\n\tleast_percent: 3\n", 2, "line 2 is indented with a tab"),
        ("findings:\n  least_percent:\xa03\n", 2, "line 2 has a no-break space"),
        ("losses:\xa0a\nbackward: b\n", 2, "line 1 has a no-break space"),
        ("# fine\nlosses: \udcff\n", 2, "UTF-8"),
    ],
)
def test_a_bad_rules_file(text, line, cause):
    Path("rules.yaml").write_text(text, errors="surrogateescape")
    message = error_line("report", "--rules", "rules.yaml", SYNTHETIC)
    assert f"rules.yaml:{line}: " in message
    assert cause in message


def test_bad_rules_stop_a_run_before_it_starts():
    assert "nowhere.yaml" in error_line("run", "--rules", "nowhere.yaml", "touch", "ran", status=125)
    assert not Path("ran").exists()


@pytest.mark.parametrize("output", ["missing/out.dlperf", ".", "/dev/null", ""])
def test_an_unwritable_output(output):
    assert "cannot write" in error_line("import", "-o", output, SYNTHETIC)


def test_a_failed_import_harms_no_file(profile):
    before = profile.read_bytes()
    trace = Trace().range("a", 0, 1).save()
    error_line("import", "-o", profile, trace, "missing.json")
    assert "would replace an input" in error_line("import", "-o", trace, f"./{trace}")
    assert "given twice" in error_line("import", "-o", profile, trace, trace)
    assert "not on one clock" in error_line("import", "-o", profile, Trace().range("a", 0, 10**14).save())
    assert profile.read_bytes() == before
    assert {path.name for path in Path().iterdir()} == {"good.dlperf", "trace.json"}


def test_running_out_of_space_leaves_no_partial_profile():
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    result = subprocess.run(
        [PROGRAM, "import", SYNTHETIC], preexec_fn=limit_file_size, capture_output=True, check=False
    )
    assert result.returncode == 1
    assert b"cannot write" in result.stderr
    assert list(Path().iterdir()) == []


def test_an_interrupted_import_leaves_nothing():
    with subprocess.Popen([PROGRAM, "import", "-"], stdin=subprocess.PIPE) as process:
        process.stdin.write(b"[" + b" " * 1_000_000)  # more than a pipe holds, so the import has begun
        process.stdin.flush()
        assert len(list(Path().iterdir())) == 1
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert list(Path().iterdir()) == []


def test_a_report_that_cannot_be_written_fails():
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [PROGRAM, "report", SYNTHETIC], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert (result.returncode, b"No space left" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("martian", "unknown terminal type 'martian'"),
        ("", "not set"),
        ("dumb", "cursor"),
        ("xterm", "needs a terminal"),
    ],
)
def test_no_usable_terminal(term, cause):
    assert cause in error_line(SYNTHETIC, env={"TERM": term})


@pytest.mark.parametrize(
    "arguments",
    [
        "reprot",
        "run",
        "import",
        "report",
        "report a b",
        "report --format xml a",
        "report --iteration 0 a",
        "view --x a",
        "import -o",
    ],
)
def test_usage_errors(arguments):
    assert "--help" in error_line(*arguments.split(), status=2)


def test_an_error_does_not_pass_escapes_on():
    assert "\x1b" not in error_line("report", "\x1b[2Jno\nfile")
