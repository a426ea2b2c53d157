"""Formats that are not read are named by their content, with a way on."""

import gzip
from pathlib import Path

import pytest
from support import SYNTHETIC, dlperf, error_line, sql


def field(number, content):
    assert len(content) < 128
    return bytes([number << 3 | 2, len(content)]) + content


PACKET = field(1, b"\x40\x05" + field(11, b"\x48\x01") + b"\x50\x01")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (PACKET * 9, ["Perfetto", "traceconv json"]),
        (gzip.compress(PACKET * 9), ["Perfetto"]),
        (field(1, field(6, bytes(121))) + PACKET, ["Perfetto"]),  # begins with a newline and "{"
        (field(1, b"\x08\x01" + field(2, b"/host:CPU")), [".xplane.pb", ".trace.json.gz"]),
        (field(1, field(2, b"/device:GPU:0")) + field(4, b"node"), [".xplane.pb"]),
        (b"NVR\0\x02\0\0\0", ["Nsight Compute", "ncu --import"]),
        (b"\x28\xb5\x2f\xfd\0", ["zstd -dc"]),
        (b"PK\3\4", ["unzip"]),
        (b"version https://git-lfs.github.com/spec/v1\n", ["git lfs pull"]),
        (b"&&&& RUNNING TensorRT.trtexec", ["--exportProfile"]),
        (b"\n\nhello there\n", ["not a recognised trace"]),
        (b"\0\1\2\3", ["not a recognised trace"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_named_by_content(content, words):
    Path("trace.json").write_bytes(content)
    message = error_line("report", "trace.json")
    assert all(word in message for word in words), message


def test_nvprof():
    sql("old.sqlite", "CREATE TABLE StringTable (_id_, value)")
    sql("old.sqlite", "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end)")
    assert "an nvprof profile" in error_line("report", "old.sqlite")


def test_a_zipped_profile():
    dlperf("import", "-o", "a.dlperf", SYNTHETIC)
    Path("a.dlperf.gz").write_bytes(gzip.compress(Path("a.dlperf").read_bytes()))
    assert "a dlperf-tui profile that is piped, zipped" in error_line("report", "a.dlperf.gz")
