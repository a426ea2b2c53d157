"""Each kind of damage, with the values that it should leave, and the limits."""

import gzip
import itertools
import json
import os
import zlib
from pathlib import Path

import pytest
from kineto import US, Trace
from support import anomalies, dlperf, error_line, play, report

BEFORE = b'{"ph": "X", "name": "before", "pid": 1, "tid": 1, "ts": 1, "dur": 1}'
AFTER = b'{"ph": "X", "name": "after", "pid": 1, "tid": 1, "ts": 20, "dur": 2}'
NEIGHBOURS = {"before": US, "after": 2 * US}
HEAVY = pytest.mark.skipif(not os.environ.get("DLPERF_HEAVY"), reason="takes 1 GB; set DLPERF_HEAVY=1")


def save(content):
    Path("trace").write_bytes(content)
    return "./trace"


def between(entry):
    return b'{"traceEvents": [' + b",\n".join([BEFORE, entry, AFTER]) + b"]}"


def totals(document):
    return {row["name"]: row["total_ns"] for row in document["ranges"]}


@pytest.mark.parametrize("name_last", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        b'say "hi"',
        b'"quoted"',
        b'5" disk',
        b'f("a", "b")',
        b'x["key"]',
        b'config {"a": "b", "c": 1} loaded',
        b'open { "brace',
        b'a"}b',
        b'error "x": no such key',
        rb"C:\temp\data\new.py",
        b"C:\\temp\\",
        rb"\user",
        b"two\nlines\tand a tab",
        b"caf\xe9",
    ],
)
def test_names_that_were_not_escaped(name, name_last):
    members = [b'"name": "' + name + b'"', b'"ph": "X", "pid": 1, "tid": 1, "ts": 5, "dur": 3']
    document = report(save(between(b"{" + b", ".join(members[:: -1 if name_last else 1]) + b"}")))
    assert totals(document) == NEIGHBOURS | {name.decode(errors="replace"): 3 * US}
    assert anomalies(document) == {"repaired-text": 1}
    assert document["profile"]["complete"] is True


@pytest.mark.parametrize(
    ("members", "kind"),
    [
        (b'"ts": 5, "dur": 3, "args": {"Concrete Inputs": ["", ""none"", "1"]}', "repaired-text"),
        (b'"ts": 5, "dur": 3, "args": {"Process Group Description": , "x": 1}', "repaired-text"),
        (b'"ts": 5, "dur": 3,', "loose-json"),
        (b'"ts": 5, "dur": 3, "args": {"x": NaN}', "loose-json"),
        (b'"ts": 5, "dur": 3, "args": {"x": -Infinity}', "loose-json"),
        (b'"ts": "5", "dur": "3.0"', None),
        (b'"ts": 0.5e1, "dur": 3000E-3', None),
    ],
)
def test_loose_members(members, kind):
    document = report(save(between(b'{"ph": "X", "name": "it", ' + members + b"}")))
    assert totals(document) == NEIGHBOURS | {"it": 3 * US}
    assert anomalies(document) == ({kind: 1} if kind else {})


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        (b"{}", "loose-json"),
        (b"", "loose-json"),
        (b'{"ph": "X", "name": "no closing quote, "tid": "7", "ts": 5, "dur": 3}', "malformed-event"),
        (b'{"ph": "X", "name": "no comma" "tid": "7", "ts": 5, "dur": 3}', "malformed-event"),
        (b'{"ph": "X", "name": "a hole \0\0\0", "ts": 5, "dur": 3}', "malformed-event"),
        (b'{"ph": "X", "name": "it", "ts": "1,5", "dur": 3}', "untimed"),
    ],
)
def test_an_unclear_entry_is_left_out_and_located(entry, kind):
    content = between(entry)
    document = report(save(content))
    assert totals(document) == NEIGHBOURS
    assert anomalies(document) == {kind: 1}
    assert f"byte {content.index(BEFORE) + len(BEFORE) + 2} " in document["anomalies"][0]["message"]


@pytest.mark.parametrize(
    ("content", "expected", "complete"),
    [
        (b"[%s,%s", {"truncated": 1}, False),
        (b"[%s,%s,\n", {"truncated": 1}, False),
        (b"[%s,%s,]", {"loose-json": 1}, True),
        (b"[%s\n%s]", {}, True),
        (b"[%s,%s]\nSegmentation fault", {"invalid-json": 1}, False),
        (b'[%s,%s,{"ph": "X\0\0\0\0', {"invalid-json": 1}, False),
        (b'{"traceName": "C:\\", "traceEvents": [%s,%s]}', {"repaired-text": 1}, True),
        (b'{"metadata": <none>, "traceEvents": [%s,%s]}', {"damaged-header": 1}, True),
    ],
)
def test_damage_around_the_events(content, expected, complete):
    document = report(save(content % (BEFORE, AFTER)))
    assert (totals(document), anomalies(document)) == (NEIGHBOURS, expected)
    assert document["profile"]["complete"] is complete


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_windows_encodings_lose_nothing(encoding):
    text = json.dumps(Trace().range("é🙂", 1, 4).events, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    document = report(save(gzip.compress(text.encode(encoding))))
    assert (totals(document), anomalies(document)) == ({"é🙂": 3 * US}, {})


@pytest.mark.parametrize(
    "content", [between(b"{}") + b" " * 600_000, between(b" " * 600_000)], ids=["after", "among"]
)
def test_a_failed_checksum_is_not_passed_over(content):
    zipped = bytearray(gzip.compress(content))
    zipped[-6] ^= 1
    document = report(save(zipped))
    assert document["profile"]["complete"] is False
    assert any("checksum" in row["message"] for row in document["anomalies"])


@pytest.mark.parametrize(("now", "untimed_end"), [(10**15, 0), (10**15, 10**15), (5000, 0)])
def test_a_kernel_at_time_0_does_not_stretch_the_axis(now, untimed_end):
    document = report(Trace().launch(now, "good", now + 5, now + 9).gpu("lost", 0, untimed_end).save())
    assert (document["profile"]["duration_ns"], anomalies(document)) == (9 * US, {"untimed": 1})


@pytest.mark.parametrize(("host", "untimed"), [(Trace.call, 2), (Trace.range, 1)])
def test_time_0_on_the_host_does_not_excuse_a_kernel(host, untimed):
    hour = 3600 * 10**6
    trace = host(Trace(), "cudaFree", 0, 0).launch(hour, "good", hour + 5, hour + 9).gpu("lost", 0, hour)
    document = report(trace.save())
    assert (document["devices"][0]["span_ns"], anomalies(document)) == (4 * US, {"untimed": untimed})


def test_time_0_is_real_in_a_trace_that_counts_from_it():
    document = report(Trace().range("long", 0, 10**8).launch(9 * 10**7, "k", 10**8 - 5, 10**8).save())
    assert (totals(document), anomalies(document)) == ({"long": 10**11}, {})


@pytest.mark.parametrize("now", [0, 5000, 1_700_000_000 * 10**6])
@pytest.mark.parametrize(
    ("phase", "offset", "duration"),
    [("X", 10**15, 1), ("X", -2 * 10**15, 1), ("X", 0, 4 * 10**15), ("i", 10**15, 0), ("B", 10**15, 0)],
)
def test_one_wild_time_costs_only_its_event(now, phase, offset, duration):
    trace = Trace().range("a", now, now + 4).launch(now + 1, "k", now + 5, now + 9)
    trace.events.append({"ph": phase, "name": "wild", "ts": now + offset, "dur": duration})
    trace.events.append({"ph": "B", "name": "open", "ts": now + 2})
    document = report(trace.save())
    assert totals(document) == {"a": 4 * US, "open": 7 * US}
    assert anomalies(document) == {"stray-time": 1, "unclosed-range": 1}


@pytest.mark.parametrize("has_stray", [False, True])
@pytest.mark.parametrize("untimed_end", [0, 3])
def test_untimed_kernels_do_not_outvote_the_real_clock(untimed_end, has_stray):
    now = 1_700_000_000 * 10**6
    trace = Trace().range("a", now, now + 4).range("b", now, now + 3)
    if has_stray:
        trace.range("wild", 7, 8)
    for _ in range(5):
        trace.gpu("lost", 0, untimed_end)
    document = report(trace.save())
    assert totals(document) == {"a": 4 * US, "b": 3 * US}
    assert anomalies(document) == {"untimed": 5} | ({"stray-time": 1} if has_stray else {})


def test_a_wild_duration_is_left_out_when_all_events_start_at_0():
    document = report(Trace().range("a", 0, 4).range("wild", 0, 10**15).save())
    assert (totals(document), anomalies(document)) == ({"a": 4 * US}, {"stray-time": 1})


def test_a_file_on_another_clock_is_no_stray():
    files = Trace().range("a", 1, 2).save("a.json"), Trace().range("b", 10**15, 10**15 + 1).save("b.json")
    assert "not on one clock" in error_line("import", *files)


def test_impossible_times_are_counted_and_shown():
    trace = Trace().range("a", 0, 10).range("b", 5, 20).range("backwards", 9, 3).launch(7, "early", 6, 8)
    document = report(trace.save())
    assert anomalies(document) == {"partial-overlap": 1, "reversed-time": 1, "before-launch": 1}
    assert totals(document) == {"a": 10 * US, "b": 15 * US}
    assert document["kernels"][0]["total_ns"] == 2 * US
    trace.range("backwards", 9, 4).range("backwards", 9, 5).save()
    assert "! 3 anomalies" in play("trace.json")
    assert "(3) " in play("trace.json", "!")


def test_the_environment_reaches_neither_a_profile_nor_an_export():
    secret = {"env": "TOKEN=hunter2"}
    trace = Trace(metadata=secret, otherData=secret, distributedInfo={"rank": 0} | secret)
    trace.range("work", 0, 9, **secret).launch(1, "k", 2, 3, **secret)
    for phase, name in [("M", "process_labels"), ("M", "environment"), ("i", "mark"), ("C", "n"), ("O", "o")]:
        trace.events.append({"ph": phase, "name": name, "ts": 1, "args": secret | {"value": 1}})
    path = save(trace.text().replace("=hunter2", '="hunter2"').encode())
    dlperf("import", "-o", "p.dlperf", path)
    assert report("p.dlperf")["profile"]["events"] == 4
    assert b"hunter2" not in Path("p.dlperf").read_bytes()
    assert "hunter2" not in dlperf("export", "p.dlperf").stdout


def zipped_spaces():
    packer = zlib.compressobj(wbits=31)
    return packer.compress(b"[") + b"".join(packer.compress(b" " * 2**20) for _ in range(66)) + packer.flush()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: between(b'{"args": ' + b"[" * 300), "nested over 256"),
        (lambda: between(b'{"ph": "i", "ts": 1, "name": "%s"}' % (b"x" * 5 * 2**20)), "bytes in one name"),
        pytest.param(lambda: between(b'{"args": "%s"}' % (b"x" * 2**28)), "over 256 MiB long", marks=HEAVY),
        pytest.param(
            lambda: between(b",".join(b'{"ph":"i","ts":1,"tid":%d}' % i for i in range(2**20))),
            "1048576 threads",
            marks=HEAVY,
        ),
        (lambda: b'[{"count": 1}, {"name": "a", "timeMs": 1}, ' + b"[" * 300, "nested over 256"),
        (zipped_spaces, "unzips to over 500 times"),
        (
            lambda: between(b",".join(b'{"ph": "C", "ts": 1, "args": {"%d": 1}}' % i for i in range(5000))),
            "4096 counters",
        ),
        (
            lambda: between(
                b",".join(
                    b'{"ph": "X", "cat": "kernel", "ts": 1, "dur": 1, "pid": %d}' % i for i in range(5000)
                )
            ),
            "4096 GPUs",
        ),
    ],
)
def test_past_a_limit(make, cause):
    assert cause in error_line("report", save(make()))
    Path("trace").unlink()


def test_deep_ranges_in_reverse_order():
    depth = 5000
    events = [{"ph": "B", "name": f"r{i % 7}", "ts": i} for i in range(depth)]
    events += [{"ph": "E", "ts": depth + i} for i in range(depth)]
    document = report(save(json.dumps(events[::-1]).encode()))
    assert (sum(totals(document).values()), anomalies(document)) == (depth * depth * US, {})


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::5])
def test_ranges_that_touch_are_paired_as_written(order):
    spans = [("all", 1, 12), ("first", 1, 5), ("empty", 5, 5), ("second", 5, 12)]
    events = []
    for name, start, end in (spans[i] for i in order):
        events += [{"ph": "B", "name": name, "ts": start}, {"ph": "E", "ts": end}]
    document = report(save(json.dumps(events).encode()))
    assert (totals(document), anomalies(document)) == ({n: (e - s) * US for n, s, e in spans}, {})


def test_counter_values_outside_the_events_are_counted():
    values = b",".join(b'{"ph": "C", "name": "n", "ts": %d, "args": {"v": 1}}' % t for t in (0, 5, 30, 40))
    assert anomalies(report(save(between(values)))) == {"counter-outside": 3}
