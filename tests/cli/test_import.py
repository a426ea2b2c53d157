"""Reading Kineto traces, saving profiles, and the cache."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest
from kineto import US, Trace
from support import ROOT, SYNTHETIC, anomalies, by_name, dlperf, report, sql


def cached_files(tmp_path):
    return sorted((tmp_path / "xdg_cache_home/dlperf-tui").iterdir())


def test_the_synthetic_trace_is_current_and_says_what_it_is():
    made = subprocess.run([ROOT / "testdata/make_synthetic.py"], capture_output=True, check=True).stdout
    assert made == SYNTHETIC.read_bytes()
    assert report(SYNTHETIC)["profile"]["synthetic"] is True
    assert dlperf("report", SYNTHETIC).stdout.startswith("SYNTHETIC")


def test_every_way_in_gives_the_same_report():
    expected = report(SYNTHETIC)
    Path("zipped").write_bytes(gzip.compress(SYNTHETIC.read_bytes()))
    Path("windows.json").write_bytes(b"\xef\xbb\xbf" + SYNTHETIC.read_bytes().replace(b"\n", b"\r\n"))
    dlperf("import", "-o", "file:odd name?.dlperf", SYNTHETIC)
    for path in ("zipped", "windows.json", "file:odd name?.dlperf"):
        assert report(path) == expected
    assert (
        json.loads(dlperf("report", "--format", "json", "-", stdin=SYNTHETIC.read_text()).stdout) == expected
    )


def test_the_order_of_events_does_not_matter():
    document = json.loads(SYNTHETIC.read_text())
    document["traceEvents"].reverse()
    Path("reversed.json").write_text(json.dumps(document, sort_keys=True))
    ours, theirs = report("reversed.json"), report(SYNTHETIC)
    for section in ("devices", "networks", "loops", "op_types"):
        assert ours[section] == theirs[section]
    assert by_name(ours["layers"]) == by_name(theirs["layers"])


def test_times_beyond_a_double_stay_exact():
    event = '{"ph":"X","cat":"kernel","name":"k","ts":%s,"dur":0.001,"args":{"device":0,"stream":7}}'
    Path("big.json").write_text(f"[{event % '1712195495519689.047'},{event % '1712195495519689.050'}]")
    (device,) = report("big.json")["devices"]
    assert (device["span_ns"], device["compute_ns"]) == (4, 2)


def test_2021_spellings():
    trace = Trace(computeProperties=[{"id": 2, "name": "Old"}]).add(
        "Operator", "ProfilerStep#1", 0, 20, tid="25"
    )
    trace.add("Operator", "aten::mm", 1, 9, tid="25").add(
        "Runtime", "cudaLaunchKernel", 2, 3, tid=25, correlation=1
    )
    trace.add("Kernel", "gemm", 5, 8, pid=2, tid="stream 7", correlation=1, device=2, stream=7)
    document = report(trace.add("Trace", "PyTorch Profiler (0)", -50, 500, pid="Traces", tid="x").save())
    assert document["profile"]["duration_ns"] == 20 * US
    assert (document["devices"][0]["ordinal"], document["devices"][0]["name"]) == (2, "Old")
    assert (document["layers"][0]["name"], document["layers"][0]["gpu_ns"]) == ("aten::mm", 3 * US)
    assert document["loops"][0]["iterations"] == 1


def test_damaged_events_are_counted_and_the_rest_kept():
    trace = (
        Trace()
        .launch(10**15, "good", 10**15 + 5, 10**15 + 6)
        .gpu("untimed", 0, 0)
        .range("backwards", 10**15 + 9, 10**15)
    )
    trace.range("BROKEN", 10**15, 10**15 + 1).range("kept", 10**15, 10**15 + 2)
    trace.events += [
        {},
        {"ph": "X", "name": "no time"},
        {"ph": "E", "ts": 10**15},
        {"ph": "B", "name": "open", "ts": 10**15},
    ]
    Path("damaged.json").write_text(trace.text().replace("BROKEN", 'say "hi"'))
    document = report("damaged.json")
    assert anomalies(document) == {
        "reversed-time": 1,
        "repaired-text": 1,
        "loose-json": 1,
        "untimed": 2,
        "unmatched-end": 1,
        "unclosed-range": 1,
    }
    totals = {row["name"]: row["total_ns"] for row in document["ranges"]}
    assert totals == {"open": 6 * US, "kept": 2 * US, 'say "hi"': US}
    assert document["profile"]["duration_ns"] == 6 * US


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_trace_opens_and_says_so(pack):
    whole = pack(SYNTHETIC.read_bytes())
    Path("cut").write_bytes(whole[: len(whole) // 2])
    document = report("cut")
    assert document["profile"]["complete"] is False
    assert anomalies(document)["truncated"] == 1
    assert 50 < document["profile"]["events"] < report(SYNTHETIC)["profile"]["events"]


def test_a_trace_with_no_events_is_an_empty_profile():
    document = report(Trace().save())
    assert document["profile"]["events"] == 0
    assert all(value == [] for key, value in document.items() if key not in ("schema", "profile", "checks"))


def test_the_memory_peak_is_exact():
    trace = Trace().launch(0, "k", 5, 10)
    for total in (100, 900, 300):
        arguments = {"Device Type": 1, "Device Id": 0, "Total Allocated": total}
        trace.events.append({"ph": "i", "name": "[memory]", "ts": 2, "args": arguments})
    assert report(trace.save())["devices"][0]["peak_memory_bytes"] == 900
    assert report(SYNTHETIC)["devices"][0]["peak_memory_bytes"] is None


def test_ranks_that_both_use_gpu_0_stay_two_devices_on_one_clock():
    for rank in (0, 1):
        trace = Trace(distributedInfo={"rank": rank}, baseTimeNanoseconds=rank * 50 * US)
        trace.range(f"layer:A:on{rank}", 0, 5).launch(1, "k", 10, 20 + rank).save(f"{rank}.json")
    dlperf("import", "-o", "job.dlperf", "0.json", "1.json")
    document = report("job.dlperf")
    assert [(row["id"], row["ordinal"], row["ranks"]) for row in document["devices"]] == [
        (0, 0, [0]),
        (1, 0, [1]),
    ]
    assert {row["name"]: row["gpu_ns"] for row in document["layers"]} == {"on0": 10 * US, "on1": 11 * US}
    assert document["profile"]["duration_ns"] == 71 * US
    assert list(by_name(report("job.dlperf", "--rank", 1)["layers"])) == ["on1"]
    assert [row["id"] for row in report("job.dlperf", "--device", 1)["devices"]] == [1]


def test_an_unnamed_output_never_replaces_a_file():
    path = Trace().range("work", 0, 1).save()
    Path("trace.dlperf").write_text("mine")
    assert "trace-2.dlperf" in dlperf("import", path).stderr
    assert Path("trace.dlperf").read_text() == "mine"
    assert report("trace-2.dlperf")["profile"]["events"] == 1


def test_plain_sql_sees_events_kernels_and_layers_by_name():
    dlperf("import", "-o", "p.dlperf", SYNTHETIC)
    document = report("p.dlperf")
    assert sql("p.dlperf", "SELECT count(*) FROM events") == [(document["profile"]["events"],)]
    assert dict(sql("p.dlperf", "SELECT name, sum(duration_ns) FROM kernels GROUP BY name")) == {
        row["name"]: row["total_ns"] for row in document["kernels"]
    }
    assert set(sql("p.dlperf", "SELECT * FROM layers")) == {
        tuple(row.values())[:8] for row in document["layers"]
    }
    columns = "layer_type, network, call, loop, stream, grid_x"
    query = f"SELECT {columns} FROM kernels WHERE layer = 'relu3' AND iteration = 2"
    assert sql("p.dlperf", query) == [("ReLU", "decoder_predict", 2, "images", 7, 4)]
    assert sql("p.dlperf", "PRAGMA application_id") == [(int.from_bytes(b"DLPF", "big"),)]
    assert sql("p.dlperf", "PRAGMA user_version") == [(1,)]


def test_the_cache_is_reused_until_the_input_changes(tmp_path):
    path = Trace().range("one", 0, 1).save()
    report(path)
    (entry,) = cached_files(tmp_path)
    inode = entry.stat().st_ino
    report(path)
    assert [file.stat().st_ino for file in cached_files(tmp_path)] == [inode]
    entry.write_bytes(entry.read_bytes()[:5000])
    assert list(by_name(report(path)["ranges"])) == ["one"]
    assert list(by_name(report(Trace().range("other", 0, 1).save())["ranges"])) == ["other"]


def test_the_cache_keeps_to_its_cap_and_is_optional(tmp_path):
    for name in "abc":
        dlperf("report", Trace().range(name, 0, 1).save(name), env={"DLPERF_CACHE_MIB": "0"})
    assert len(cached_files(tmp_path)) == 1
    assert "1 event" in dlperf("report", "a", env={"XDG_CACHE_HOME": str(Path("a").resolve())}).stdout
    assert list((tmp_path / "tmpdir").iterdir()) == []
