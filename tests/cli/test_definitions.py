"""Each figure against its definition in docs/figures.md, on traces small enough to work out by hand."""

from pathlib import Path

import pytest
from kineto import US, Trace
from support import anomalies, by_name, dlperf, report


def test_each_nanosecond_goes_to_the_first_part_that_is_running():
    trace = Trace().launch(0, "gemm", 10, 20).launch(1, "ncclAllReduce", 15, 30, stream=8)
    trace.launch(2, "Memcpy HtoD", 25, 40, category="gpu_memcpy", stream=9)
    trace.launch(3, "Memset", 35, 45, category="gpu_memset", stream=10).launch(4, "gemm", 50, 52)
    trace.gpu("step", 0, 90, category="gpu_user_annotation").gpu("Stream Sync", 0, 100, category="cuda_sync")
    (device,) = report(trace.save())["devices"]
    parts = [
        device[f"{part}_ns"] // US for part in ("compute", "communication", "copy", "memset", "idle", "span")
    ]
    assert parts == [12, 10, 10, 5, 5, 42]
    assert (device["kernels"], device["copies"], device["window_ns"]) == (3, 1, 100 * US)
    assert device["utilization"] == pytest.approx(0.22)


def test_communication_is_told_by_exact_case():
    (device,) = report(Trace().launch(0, "asyncClear", 2, 3).launch(1, "cross_device_reduce_1", 3, 5).save())[
        "devices"
    ]
    assert (device["compute_ns"], device["communication_ns"]) == (1 * US, 2 * US)


@pytest.mark.parametrize(("scope", "window"), [("ProfilerStep#1", 70), ("predict:net", 70), ("work", 200)])
def test_the_working_window_runs_to_the_end_of_the_gpu_work(scope, window):
    trace = Trace().range("set-up", 0, 200).range(scope, 20, 40).launch(30, "gemm", 80, 90)
    (device,) = report(trace.save())["devices"]
    assert device["window_ns"] == window * US
    assert device["utilization"] == pytest.approx(10 / window)


def test_work_belongs_to_the_range_around_its_launch_not_its_execution():
    trace = (
        Trace().range("layer:Conv:early", 0, 5).range("layer:ReLU:late", 100, 200).launch(1, "k", 120, 150)
    )
    layers = by_name(report(trace.save())["layers"])
    assert (layers["early"]["gpu_ns"], layers["late"]["gpu_ns"]) == (30 * US, 0)


def test_the_best_source_wins_and_then_its_innermost_range():
    trace = Trace().module("Net_0", 0, 100).module("Linear_3", 10, 30).operator("aten::linear", 12, 28)
    trace.launch(14, "gemm", 200, 201).operator("aten::add", 40, 50).launch(42, "add", 201, 203)
    trace.range("layer:Head:out", 60, 90).module("Linear_4", 62, 88).launch(64, "gemm", 203, 207)
    trace.operator("aten::sum", 110, 130).operator("aten::fill_", 112, 120).launch(114, "fill", 207, 215)
    trace.range("just a function", 140, 150).launch(142, "void ns::alone<4>(int)", 215, 231)
    rows = {
        row["name"]: (row["type"], row["source"], row["network"], row["gpu_ns"] // US, row["cpu_ns"] // US)
        for row in report(trace.save())["layers"]
    }
    assert rows == {
        "Linear_3": ("Linear", "module", "Net", 1, 20),
        "Net_0": ("Net", "module", "Net", 2, 50),
        "out": ("Head", "annotation", "Net", 4, 30),
        "aten::fill_": ("aten::fill_", "operator", None, 8, 8),
        "aten::sum": ("aten::sum", "operator", None, 0, 12),
        "void ns::alone<4>(int)": ("alone", "kernel", None, 16, 1),
    }


def test_what_is_a_predict_function():
    trace = Trace().range("predict:outer", 0, 20).range("inner_predict", 5, 10).range("my_predict", 30, 40)
    trace.range("forward", 50, 60).range("forward pass setup", 70, 80).add(
        "python_function", "infer", 90, 100
    )
    trace.module("MSELoss_0", 110, 120).module("Block_0", 130, 150).module("Linear_0", 135, 140)
    trace.operator("autograd::engine::evaluate_function: X", 0, 50, tid=2).module(
        "Recomputed_0", 10, 20, tid=2
    )
    trace.call("cudaGraphLaunch", 160, 165).call("cudaGraphLaunch", 52, 55)
    networks = {row["name"]: row["calls"] for row in report(trace.save())["networks"]}
    assert networks == {"outer": 1, "my_predict": 1, "forward": 1, "Block": 1, "cudaGraphLaunch": 1}


def test_the_queue_of_earlier_work_is_not_network_time():
    trace = Trace().range("ProfilerStep#1", 8, 40).launch(0, "earlier", 5, 100).range("predict:net", 10, 30)
    trace.launch(12, "a", 104, 124).launch(14, "Memcpy DtoD", 124, 130, category="gpu_memcpy").launch(
        16, "b", 140, 150
    )
    trace.call("cudaMalloc", 18, 21).call("cudaStreamSynchronize", 22, 26).call("cudaGetDevice", 26, 27)
    trace.launch(50, "unrelated", 132, 135, stream=8)
    (network,) = report(trace.save())["networks"]
    assert network["efficiency"] == pytest.approx(30 / 46)
    assert {key[:-3]: value // US for key, value in network.items() if key.endswith("_ns")} == {
        "latency": 140,
        "queued": 90,
        "total": 50,
        "median": 50,
        "cpu": 20,
        "gpu_span": 46,
        "entry_point": 50,
        "gpu_compute": 30,
        "gpu_communication": 0,
        "gpu_copy": 6,
        "gpu_memset": 0,
        "gpu_other_work": 3,
        "gpu_idle": 11,
        "cpu_own_code": 9,
        "cpu_launch": 3,
        "cpu_copy": 0,
        "cpu_allocation": 3,
        "cpu_wait": 4,
        "cpu_other_calls": 1,
        "cpu_returned": 30,
    }


def test_network_time_is_at_least_the_cpu_time():
    trace = Trace().launch(0, "earlier", 1, 100).range("predict:net", 10, 60).launch(20, "a", 100, 101)
    (network,) = report(trace.save())["networks"]
    assert (network["total_ns"], network["gpu_other_work_ns"]) == (50 * US, 49 * US)


def test_efficiency_is_a_union_per_device_and_a_ratio_of_sums():
    trace = Trace().call("cudaGraphLaunch", 0, 5).gpu("a", 10, 30).gpu("b", 20, 40).gpu("c", 45, 50)
    trace.gpu("d", 10, 20, device=1).gpu("ncclSend", 20, 70, device=1)
    (network,) = report(trace.save())["networks"]
    assert network["efficiency"] == pytest.approx((35 + 10) / (40 + 60))
    assert network["cpu_launch_ns"] == 5 * US


def test_with_no_gpu_efficiency_is_time_in_leaf_layers_and_gpu_time_is_unknown():
    trace = (
        Trace()
        .module("Net_0", 0, 100)
        .module("Block_0", 10, 90)
        .module("Linear_0", 20, 50)
        .module("ReLU_0", 60, 70)
    )
    document = report(trace.range("predict:bare", 200, 210).save())
    networks = by_name(document["networks"])
    assert networks["Net"]["efficiency"] == pytest.approx(0.4)
    assert networks["bare"]["efficiency"] is None
    assert networks["Net"]["gpu_span_ns"] is None
    assert document["devices"] == []
    assert {row["gpu_ns"] for row in document["layers"] + document["op_types"]} == {None}


def test_the_entry_point_is_counted_once_for_all_its_calls():
    trace = (
        Trace()
        .range("main", 0, 100)
        .range("helper", 5, 95)
        .range("predict:a", 10, 20)
        .range("predict:a", 30, 40)
    )
    networks = by_name(report(trace.range("predict:b", 150, 300).save())["networks"])
    assert (networks["a"]["entry_point_ns"], networks["b"]["entry_point_ns"]) == (100 * US, 300 * US)


def test_the_main_network_has_the_most_gpu_time():
    trace = Trace().range("predict:slow_cpu", 0, 100).launch(1, "a", 5, 6).range("predict:gpu", 100, 110)
    networks = report(trace.launch(101, "b", 105, 115).save())["networks"]
    assert [(row["name"], row["main"]) for row in networks] == [("slow_cpu", False), ("gpu", True)]


def test_nested_loops_warm_up_and_medians():
    trace = Trace().range("loop:epochs", 0, 1000).range("iteration", 0, 900).range("loop:batches", 0, 800)
    for start, length in [(0, 100), (100, 40), (200, 10), (300, 12), (400, 14), (500, 16), (600, 90)]:
        trace.range("iteration", start, start + length).launch(start, "k", start + 1, start + 1 + length // 2)
    trace.range("#loop#f_loop_0##12#25", 2000, 2010)
    loops = {
        row["name"]: [row[key] for key in ("depth", "iterations", "warmup", "median_ns", "gpu_median_ns")]
        for row in report(trace.save())["loops"]
    }
    assert loops == {
        "epochs": [0, 1, 0, 900 * US, 141 * US],
        "batches": [1, 7, 2, 14 * US, 7 * US],
        "f_loop_0": [0, 0, 0, None, None],
    }


def test_a_backward_thread_joins_its_iteration_by_time():
    trace = (
        Trace()
        .range("ProfilerStep#7", 0, 100)
        .range("ProfilerStep#8", 100, 200)
        .launch(10, "forward", 20, 30)
    )
    path = trace.launch(90, "backward", 150, 170, tid=2).launch(210, "after", 220, 230, tid=2).save()
    assert list(by_name(report(path, "--iteration", 1)["kernels"])) == ["backward", "forward"]
    assert report(path, "--iteration", 1)["loops"][0]["gpu_median_ns"] == 30 * US
    assert report(path, "--iteration", 2)["kernels"] == []


def test_steps_that_overlap_by_rounding_are_not_nested():
    (loop,) = report(Trace().range("ProfilerStep#1", 0, 101).range("ProfilerStep#2", 100, 200).save())[
        "loops"
    ]
    assert loop["iterations"] == 2


def test_a_frame_that_straddles_a_range_does_not_hide_it():
    trace = (
        Trace()
        .add("python_function", "enter", 0, 12)
        .range("layer:A:a", 10, 50)
        .add("python_function", "exit", 45, 70)
    )
    layers = by_name(report(trace.launch(46, "in", 80, 81).launch(55, "out", 81, 83).save())["layers"])
    assert (layers["a"]["gpu_ns"], layers["out"]["gpu_ns"]) == (1 * US, 2 * US)


def test_work_with_no_launch_is_kept_and_a_reused_id_goes_to_the_nearest():
    trace = Trace().range("layer:A:first", 0, 10).range("layer:A:second", 5_000_000, 5_000_010)
    for at in (1, 5_000_001):
        trace.correlation = 0
        trace.launch(at, "k", at + 20, at + 25)
    document = report(trace.gpu("orphan", 40, 47, correlation=99).save())
    assert {row["name"]: row["gpu_ns"] // US for row in document["layers"]} == {
        "first": 5,
        "second": 5,
        "orphan": 7,
    }
    assert anomalies(document) == {"no-launch": 1}


def test_statistics_use_the_upper_median_and_ignore_pytorch_counters():
    trace = Trace()
    for index, length in enumerate([4, 1, 3, 2]):
        trace.range(f"aten::mul, seq = {index}, op_id = {index}", 10 * index, 10 * index + length)
    assert report(trace.save())["ranges"] == [
        {
            "name": "aten::mul",
            "calls": 4,
            "total_ns": 10 * US,
            "min_ns": US,
            "median_ns": 3 * US,
            "max_ns": 4 * US,
        }
    ]


@pytest.mark.parametrize(
    ("kernel", "category"),
    [
        ("sm80_xmma_fprop_implicit_gemm_relu", "convolution"),
        ("ampere_sgemm_32x32_nt", "matmul"),
        ("void cudnn::nchwToNhwcKernel<float>(int)", "layout"),
        ("void cutlass::Kernel2<cutlass_80_tensorop_gemm_relu>(P)", "matmul"),
        ("void at::vectorized_elementwise_kernel<4, at::GeluCUDAKernelImpl()>(int)", "activation"),
        ("void at::elementwise_kernel<2, at::convert<float>>(int)", "elementwise"),
        ("void flash::flash_fwd_kernel<T>(P)", "attention"),
        ("void bn_fw_tr_1C11_kernel<float>(int)", "normalization"),
        ("ncclDevKernel_AllReduce_Sum", "communication"),
        ("mystery", "other"),
        ("void fbgemm_gpu::permute_2D_data_kernel<int>(int)", "layout"),
        ("void fbgemm_gpu::bounds_check_kernel<int>(int)", "other"),
    ],
)
def test_kernel_names_give_a_category(kernel, category):
    assert report(Trace().launch(0, kernel, 2, 3).save())["op_types"][0]["category"] == category


def test_user_rules_come_before_the_built_in_ones(tmp_path):
    path = Trace().range("serve", 0, 10).launch(1, "my_gemm_exchange", 5, 8).save()
    assert report(path)["networks"] == []
    own = tmp_path / "xdg_config_home/dlperf-tui/rules.yaml"
    own.parent.mkdir()
    own.write_text("predict_functions: serve\ncategories:\n  - attention: ['my_*']\n")
    assert report(path)["networks"][0]["name"] == "serve"
    assert report(path)["op_types"][0]["category"] == "attention"
    Path("more.yaml").write_text('communication_kernels: ["*_exchange"]\n')
    assert report(path, "--rules", "more.yaml")["devices"][0]["communication_ns"] == 3 * US


def test_a_module_inside_a_loss_is_no_network():
    trace = Trace().module("Net_0", 0, 10).module("PerceptualLoss_0", 20, 90).module("VGG_0", 30, 80)
    assert list(by_name(report(trace.save())["networks"])) == ["Net"]


def test_neighbours_that_overlap_by_rounding_stay_neighbours():
    trace = (
        Trace().module("Net_0", 2000, 2100).module("Outlasts_0", 2050, 2101).range("predict:cpu", 3000, 4001)
    )
    for start in range(0, 1000, 100):
        trace.range("predict:gpu", start, start + 101).launch(start, "k", start + 10, start + 20)
        trace.range(f"layer:A:a{start}", 3000 + start, 3101 + start)
    networks = by_name(report(trace.save())["networks"])
    assert {name: row["calls"] for name, row in networks.items()} == {"gpu": 10, "cpu": 1, "Net": 1}
    assert (networks["gpu"]["gpu_compute_ns"], networks["gpu"]["efficiency"]) == (100 * US, 1)
    assert networks["cpu"]["efficiency"] == 1


def test_a_loop_inside_a_call_narrows_with_it():
    trace = Trace().range("predict:generate", 0, 400)
    for start in (0, 100, 200):
        trace.range("iteration", start, start + 90).launch(start, "k", start + 5, start + 50)
    (device,) = report(trace.save(), "--predict", "generate", "--iteration", 2)["devices"]
    assert (device["compute_ns"], device["window_ns"]) == (45 * US, 50 * US)


def test_the_only_iteration_has_the_working_window():
    path = Trace().range("ProfilerStep#1", 0, 1000).launch(1, "k", 2, 10).save()
    assert report(path, "--iteration", 1)["devices"] == report(path)["devices"]


def test_in_a_single_epoch_the_batches_are_the_main_loop():
    trace = Trace().range("loop:epochs", 0, 100).range("iteration", 0, 100).range("loop:batches", 0, 95)
    for start in (0, 30, 60):
        trace.range("iteration", start, start + 30)
    assert [row["name"] for row in report(trace.save(), "--iteration", 2)["loops"]] == ["batches"]


def test_iterations_that_never_end_do_not_nest_without_limit():
    trace = Trace()
    for start in range(20):
        trace.range("iteration", start, 100)
    assert anomalies(report(trace.save())) == {"loop-too-deep": 4}


def test_processes_that_share_ids_in_one_file_are_flagged():
    trace = Trace()
    for pid in (1, 2):
        trace.correlation = 0
        trace.call("cudaLaunchKernel", pid, pid + 1, pid=pid).gpu("k", 10, 20, device=pid)
    assert anomalies(report(trace.save())) == {"ambiguous-launch": 1}


def test_a_wrapper_kernel_is_called_by_what_it_wraps():
    trace = Trace().launch(0, "void cutlass::Kernel2<cutlass_80_gemm_nt>(cutlass_80_gemm_nt::Params)", 2, 3)
    assert report(trace.save())["op_types"][0]["type"] == "cutlass_80_gemm_nt"


@pytest.mark.parametrize("first", [2, 80])
def test_idle_time_after_a_graphs_launch_is_not_blamed_on_the_host(first):
    trace = Trace().call("cudaGraphLaunch", 0, 1).gpu("a", first, first + 10).gpu("b", 90, 100)
    text = dlperf("report", "--section", "networks", trace.save()).stdout
    assert "idle 80%: queued work is slow to start" in text


def test_an_iteration_that_was_cut_short_stays_out_of_the_median():
    trace = Trace().range("iteration", 0, 100).range("end", 0, 900)
    trace.events.append({"ph": "B", "name": "iteration", "pid": 1, "tid": 1, "ts": 100})
    assert report(trace.save())["loops"][0]["median_ns"] == 100 * US
