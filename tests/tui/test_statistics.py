"""View 4."""

import pytest
from kineto import Trace
from support import play


@pytest.fixture
def path():
    """gemm takes 1 to 100 us, in a mixed order, and relu always 2 us."""
    trace = Trace()
    for index in range(100):
        at, length = 1000 * index, index * 37 % 100 + 1
        trace.range(f"ProfilerStep#{index}", at, at + 900).range("layer:Linear:fc", at + 100, at + 300)
        trace.launch(at + 110, "gemm", at + 120, at + 120 + length).launch(
            at + 250, "relu", at + 260, at + 262
        )
        trace.call("cudaMemcpyAsync", at + 400, at + 410)
        trace.gpu("Memcpy HtoD", at + 420, at + 430, "gpu_memcpy", bytes=1024)
    return trace.save()


def screen(path, keys):
    return [" ".join(line.split()) for line in play(path, "size=140x30", keys).splitlines()]


@pytest.mark.parametrize(
    ("keys", "first_row"),
    [
        ("4", "▸gemm 100 5.05 ms 96.2% 1.00 µs 51.0 µs 91.0 µs 100 µs 100 µs"),
        ("4 O", "▸relu 100 200 µs 3.8%"),
        ("4 o o", "▸relu"),
        ("4 / type=REL Enter", "▸relu"),
        ("4 / type=pool Enter", 'Nothing matches "pool"'),
        ("4 l", "▸cudaMemcpyAsync 100 1.00 ms 83.3%"),
        ("4 l l", "▸Memcpy HtoD 100 1.00 ms 100.0% 100 KiB"),
        ("4 l l l", "▸ProfilerStep 100 90.0 ms 69.0 ms"),
        ("4 l l l l", "▸fc 100 5.25 ms 3.00 µs 53.0 µs"),
        ("4 Enter", "▸ 28 27.120 ms 100 µs 1.96× 28 GPU 0, stream 7"),
    ],
)
def test_tables(path, keys, first_row):
    assert screen(path, keys)[3].startswith(first_row)


def test_the_call_tree_has_self_total_and_gpu_time(path):
    rows = screen(path, "4 h j Space")[3:7]
    assert rows[0].startswith("▾ ProfilerStep 100 90.0 ms 100.0% 69.0 ms 6.25 ms")
    assert rows[1].startswith("▸ ▾ layer:Linear:fc 100 20.0 ms 22.2% 19.8 ms 5.25 ms")
    assert rows[2].startswith("cudaLaunchKernel 200 200 µs")
    assert rows[3].startswith("cudaMemcpyAsync 100 1.00 ms")
    found = screen(path, "4 h / type=launch Enter")
    assert found[5].startswith("cudaLaunchKernel")
    assert found[6] == ""
    assert screen(path, "4 h j Space j Enter L")[21].startswith("▸ 200 99.250 ms")


def test_the_histogram_has_a_bar_for_each_cluster():
    trace = Trace()
    for index, length in enumerate([10] * 8 + [20] * 4):
        trace.range("work", 100 * index, 100 * index + length)
    bars = [line[2:34] for line in play(trace.save(), "4").splitlines()[18:22]]
    assert bars == ["█" + " " * 31] * 2 + ["█" + " " * 30 + "█"] * 2


def test_the_histogram_spans_the_row(path):
    assert any(line.startswith("1.00 µs log scale 100 µs") for line in screen(path, "4"))


def test_instances_lead_to_the_timeline_and_back(path):
    assert "duration 99.0 µs" in " ".join(screen(path, "4 Enter j Enter"))
    assert "duration 98.0 µs" in " ".join(screen(path, "4 Enter j Enter Esc j Enter"))
    assert "duration 100 µs" in " ".join(screen(path, "4 t"))


def test_a_marked_range_narrows_the_tables(path):
    mark = "I m m"
    assert screen(path, f"{mark} 4")[3].startswith("▸gemm 1 27.0 µs")
    assert screen(path, f"{mark} 4 0")[3].startswith("▸gemm 100")


@pytest.mark.parametrize("text", ["Halve", "kernel<4,", "at::native::Halve"])
def test_a_shortened_kernel_name_is_found_in_either_form(text):
    trace = Trace()
    for index, operation in enumerate(["Halve", "Negate"]):
        name = f"void at::native::elementwise_kernel<{4 << index}, at::native::{operation}>(int)"
        trace.launch(100 * index, name, 100 * index + 20, 100 * index + 30)
    lines = "\n".join(screen(trace.save(), f"4 / type={text} Enter"))
    assert "▸Halve in elementwise_kernel<4, Halve>(int) 1 10.0 µs" in lines
    assert "Negate" not in lines
