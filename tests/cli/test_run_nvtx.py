"""The NVTX handler and the spool, under the real NVTX headers."""

import random
from pathlib import Path

import pytest
from recording import DOUBLES, NVTX_WORKLOAD, PROFILE, RUN, calls, message, needs_collector, query, record
from support import anomalies, dlperf, report

pytestmark = needs_collector


def span(name):
    [row] = query("SELECT start_ns, end_ns FROM events WHERE name = ?", name)
    return row


def test_every_kind_of_call_is_recorded():
    document = record(NVTX_WORKLOAD, "every-call")
    assert anomalies(document) == {"no-gpu-data": 1}
    pushed = ["outer", "wide é 漢 😀", "wide attributes", "(unnamed)", "in domain", "on worker"]
    assert calls(document) == dict.fromkeys([*pushed, "first", "crosses threads", "started in domain"], 1)
    marks = query("SELECT name FROM events WHERE kind = 'mark' ORDER BY start_ns")
    assert marks == [("narrow mark",), ("wide mark",), ("domain mark",)]
    threads = query("SELECT text FROM track JOIN string ON string.id = track.name")
    assert sorted(threads) == [("main",), ("wörker",)]
    domains = query("SELECT text FROM detail JOIN string ON string.id = domain WHERE domain")
    assert domains == [("library",)]


def test_times_and_names_are_exact_across_chunks_and_long_pauses():
    """Short records hold 32 bits of time. Every name comes from one address, and differs in one place."""
    generator = random.Random(1)
    lines, ranges, pushed, now = [], [], [], 0
    while len(ranges) < 3000 or pushed:
        waits = [2**32 - 1, 2**32, 2**31] if len(lines) % 50 == 1 else [0, 1, 999]
        wait = generator.choice(waits) if lines else 0
        now += wait
        if pushed and (len(ranges) >= 3000 or generator.random() < 0.6):
            lines.append(f"{wait} -")
            ranges.append((*pushed.pop(), now))
        else:
            name = ["a"] * generator.choice([1, 7, 8, 15, 16, 17, 32, 33, 70])
            name[generator.randrange(len(name))] = "b"
            lines.append(f"{wait} {''.join(name)}")
            pushed.append(("".join(name), now))
    Path("script").write_text("\n".join(lines))
    record("sh", "-c", '"$0" < script', DOUBLES / "clock-workload")
    recorded = query("SELECT name, start_ns, end_ns FROM events WHERE name NOT GLOB '*[^ab]*'")
    assert sorted(recorded) == sorted(ranges)


def test_each_domain_has_its_own_stack():
    record(NVTX_WORKLOAD, "every-call")
    outer, inner = span("outer"), span("in domain")
    assert outer[0] < inner[0] < outer[1] < inner[1]


def test_payload_ranges_are_named_by_message_or_schema():
    if dlperf(*RUN, NVTX_WORKLOAD, "payloads").stdout:
        pytest.skip("these NVTX headers have no payload extension")
    assert calls(report(PROFILE)) == {"unending": 1, "schema name": 1}


def test_unbalanced_ranges_are_kept_and_counted():
    document = record(NVTX_WORKLOAD, "unbalanced")
    assert anomalies(document) == {"unclosed-range": 3, "unmatched-end": 2, "no-gpu-data": 1}
    assert span("left by thread")[1] < span("never popped")[1] == span("never ended")[1]
    assert document["profile"]["complete"]


def test_names_are_copied_by_content_across_chunks():
    expected = {f"name {i}": 20 for i in range(3000)} | {"x" * 65535: 1}
    assert calls(record(NVTX_WORKLOAD, "many-names")) == expected


def test_events_survive_sigkill():
    document = record(NVTX_WORKLOAD, "killed", status=137)
    assert calls(document) == {"step": 100, "interrupted": 1}
    assert anomalies(document) == {"unclosed-range": 1, "abrupt-end": 1, "no-gpu-data": 1}
    assert not document["profile"]["complete"]


def test_a_forked_child_is_a_process_of_its_own():
    document = record(NVTX_WORKLOAD, "fork")
    assert calls(document) == {"step": 300, "around fork": 1, "registered by parent": 1}
    assert sorted(query("SELECT count(*) FROM events WHERE thread = pid GROUP BY pid")) == [(101,), (201,)]
    assert anomalies(document) == {"no-gpu-data": 1}


def test_exec_ends_one_image_and_begins_another():
    document = record(NVTX_WORKLOAD, "exec")
    assert calls(document) == {"before exec": 1, "step": 100}
    assert span("before exec")[1] <= query("SELECT min(start_ns) FROM events WHERE name = 'step'")[0][0]


def test_short_lived_threads_leak_no_mappings_or_descriptors():
    assert calls(record(NVTX_WORKLOAD, "thread-churn")) == {"task": 3000}
    assert query("SELECT count(DISTINCT thread) FROM events")[0][0] > 1000


def test_a_spool_that_cannot_grow_stops_collection_and_not_the_job():
    document = record(NVTX_WORKLOAD, "size-limit")
    counts = anomalies(document)
    recorded = 2 * calls(document)["step"] - counts.get("unclosed-range", 0)
    assert recorded > 0
    assert recorded + counts["collection-stopped"] == 20000
    assert "ulimit -f" in message(document, "collection-stopped")
    assert not document["profile"]["complete"]


def test_a_process_with_no_room_for_its_file_runs_on():
    document = record("sh", "-c", 'ulimit -f 0 && exec "$0" every-call', NVTX_WORKLOAD)
    assert anomalies(document) == {"unrecorded-process": 1, "no-gpu-data": 1}
