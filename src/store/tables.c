#include "store/tables.h"

#include "dlperf/statistics.h"

#include "trace/trace.h"

#define PART(Row, measure, field) NAMED(#field, Row, measure.field, AMOUNT, 0)
#define MEASURE(Row, measure) \
    PART(Row, measure, cpu_ns), PART(Row, measure, latency_ns), PART(Row, measure, queued_ns), \
        PART(Row, measure, network_ns), PART(Row, measure, kernels), PART(Row, measure, operations), \
        PART(Row, measure, gpu_ns), PART(Row, measure, compute_ns), PART(Row, measure, gpu_span_ns), \
        PART(Row, measure, leaf_layer_ns), NAMED("gpu_parts", Row, measure.gpu, AMOUNTS, GPU_PART_COUNT), \
        NAMED("cpu_parts", Row, measure.cpu, AMOUNTS, CPU_PART_COUNT)

static const Column run_columns[] = {
    FIELD(Run, source, U32),         FIELD(Run, command, U32),   FIELD(Run, origin_ns, I64),
    FIELD(Run, duration_ns, AMOUNT), FIELD(Run, events, AMOUNT), FIELD(Run, exit_status, I64),
    FIELD(Run, complete, U32),       FIELD(Run, synthetic, U32), FIELD(Run, stated_layers, U32),
};
const Table run_table = TABLE("run", Run, run_columns);

static const Column outline_columns[] = {
    FIELD(Outline, window_start, AMOUNT),
    FIELD(Outline, window_end, AMOUNT),
    LIMITED(Outline, main_network, OPTIONAL_ID, IN_NETWORKS),
    LIMITED(Outline, main_loop, OPTIONAL_ID, IN_LOOPS),
    LIMITED(Outline, main_thread, OPTIONAL_ID, IN_TRACKS),
    FIELD(Outline, opening_call, OPTIONAL_ID),
    FIELD(Outline, opening_iteration, OPTIONAL_ID),
    MEASURE(Outline, whole),
};
const Table outline_table = TABLE("outline", Outline, outline_columns);

static const Column anomaly_columns[] = {
    FIELD(Anomaly, kind, U32),
    FIELD(Anomaly, message, U32),
    FIELD(Anomaly, count, AMOUNT),
    FIELD(Anomaly, derived, U32),
};
const Table anomaly_table = TABLE("anomaly", Anomaly, anomaly_columns);

static const Column process_columns[] = {
    FIELD(Process, pid, I64),
    FIELD(Process, rank, I64),
    FIELD(Process, name, U32),
    FIELD(Process, host, U32),
    FIELD(Process, id_space, U32),
    FIELD(Process, input, U32),
    LIMITED(Process, clock, ID, CLOCK_CHECK_COUNT),
    FIELD(Process, clock_shift_ns, I64),
    FIELD(Process, clock_error_ns, AMOUNT),
};
const Table process_table = TABLE("process", Process, process_columns);

static const Column device_columns[] = {
    FIELD(Device, ordinal, I64),      FIELD(Device, uuid, U32),  FIELD(Device, host, U32),
    FIELD(Device, name, U32),         FIELD(Device, input, U32), FIELD(Device, multiprocessors, I64),
    FIELD(Device, memory_bytes, I64),
};
const Table device_table = TABLE("device", Device, device_columns);

static const Column track_columns[] = {
    LIMITED(Track, process, ID, IN_PROCESSES),
    LIMITED(Track, device, OPTIONAL_ID, IN_DEVICES),
    FIELD(Track, number, I64),
    FIELD(Track, context, U32),
    FIELD(Track, name, U32),
};
const Table track_table = TABLE("track", Track, track_columns);

static const Column counter_columns[] = {
    LIMITED(Counter, kind, ID, COUNTER_KIND_COUNT),
    LIMITED(Counter, device, OPTIONAL_ID, IN_DEVICES),
    FIELD(Counter, peak, AMOUNT),
    FIELD(Counter, input, U32),
    FIELD(Counter, peak_time, AMOUNT),
    FIELD(Counter, name, U32),
    FIELD(Counter, thread, U32),
};
const Table counter_table = TABLE("counter", Counter, counter_columns);

static const Column sampling_columns[] = {
    FIELD(Sampling, period_ns, AMOUNT),    FIELD(Sampling, samples, AMOUNT),
    FIELD(Sampling, lost, AMOUNT),         LIMITED(Sampling, hardware, AMOUNTS, HARDWARE_COUNT),
    FIELD(Sampling, has_kernel_time, U32),
};
const Table sampling_table = TABLE("sampling", Sampling, sampling_columns);

static const Column sampled_thread_columns[] = {
    FIELD(SampledThread, pid, I64),  FIELD(SampledThread, number, I64),     FIELD(SampledThread, name, U32),
    FIELD(SampledThread, host, U32), FIELD(SampledThread, samples, AMOUNT),
};
const Table sampled_thread_table = TABLE("sampled_thread", SampledThread, sampled_thread_columns);

static const Column concurrency_columns[] = {FIELD(Concurrency, threads, AMOUNT),
                                             FIELD(Concurrency, ns, AMOUNT)};
const Table concurrency_table = TABLE("concurrency", Concurrency, concurrency_columns);

static const Column function_columns[] = {
    FIELD(Function, name, U32),
    FIELD(Function, file, U32),
    FIELD(Function, library, U32),
    LIMITED(Function, kind, ID, FUNCTION_KIND_COUNT),
};
const Table function_table = TABLE("function", Function, function_columns);

static const Column stack_frame_columns[] = {
    NAMED("caller", CountedFrame, frame.caller, OPTIONAL_ID, 0),
    NAMED("function", CountedFrame, frame.function, ID, 0),
    NAMED("line", CountedFrame, frame.line, U32, 0),
    NAMED("inlined", CountedFrame, frame.inlined, U32, 0),
    FIELD(CountedFrame, samples, AMOUNT),
};
const Table stack_frame_table = TABLE("stack_frame", CountedFrame, stack_frame_columns);

static const Column lane_columns[] = {
    LIMITED(Lane, track, ID, IN_TRACKS),
    NAMED("row_kind", Lane, row, ID, ROW_KIND_COUNT),
    FIELD(Lane, depth, U32),
    FIELD(Lane, events, AMOUNT),
    FIELD(Lane, busy_ns, AMOUNT),
};
const Table lane_table = TABLE("lane", Lane, lane_columns);

static const Column network_columns[] = {
    FIELD(Network, name, U32),
    FIELD(Network, entry_name, U32),
    FIELD(Network, calls, AMOUNT),
    FIELD(Network, entry_ns, AMOUNT),
    FIELD(Network, median_ns, AMOUNT),
    NAMED("median_latency_ns", Network, latency_ns, AMOUNT, 0),
    NAMED("median_queued_ns", Network, queued_ns, AMOUNT, 0),
    NAMED("median_cpu_ns", Network, cpu_ns, AMOUNT, 0),
    NAMED("median_gpu_span_ns", Network, gpu_span_ns, AMOUNT, 0),
    MEASURE(Network, total),
};
const Table network_table = TABLE("network", Network, network_columns);

static const Column loop_columns[] = {
    FIELD(Loop, name, U32),           FIELD(Loop, depth, U32),     FIELD(Loop, inferred, U32),
    FIELD(Loop, iterations, AMOUNT),  FIELD(Loop, warmup, AMOUNT), FIELD(Loop, total_ns, AMOUNT),
    FIELD(Loop, last_number, AMOUNT), FIELD(Loop, median_ns, I64), FIELD(Loop, gpu_median_ns, I64),
};
const Table loop_table = TABLE("loop", Loop, loop_columns);

static const Column label_columns[] = {
    FIELD(Label, name, U32),
    FIELD(Label, title, U32),
    LIMITED(Label, kind, ID, EVENT_KIND_COUNT),
    FIELD(Label, flags, U32),
    NAMED("row_kind", Label, row, ID, ROW_KIND_COUNT),
    LIMITED(Label, category, ID, CATEGORY_COUNT),
    LIMITED(Label, part, ID, CPU_PART_COUNT),
    FIELD(Label, layer, OPTIONAL_ID),
    FIELD(Label, detail, U32),
    FIELD(Label, recorded, U32),
    LIMITED(Label, phase, ID, PHASE_COUNT),
};
const Table label_table = TABLE("label", Label, label_columns);

static const Column detail_columns[] = {
    FIELD(Detail, bytes, I64),
    FIELD(Detail, flops, I64),
    NAMED("grid_x", Detail, grid[0], U32, 0),
    NAMED("grid_y", Detail, grid[1], U32, 0),
    NAMED("grid_z", Detail, grid[2], U32, 0),
    NAMED("block_x", Detail, block[0], U32, 0),
    NAMED("block_y", Detail, block[1], U32, 0),
    NAMED("block_z", Detail, block[2], U32, 0),
    FIELD(Detail, registers, U32),
    FIELD(Detail, shared_bytes, U32),
    FIELD(Detail, shapes, U32),
    FIELD(Detail, domain, U32),
    FIELD(Detail, captured_in, U32),
};
const Table detail_table = TABLE("detail", Detail, detail_columns);

static const Column captured_range_columns[] = {
    FIELD(CapturedRange, name, U32),
    FIELD(CapturedRange, detail, U32),
    NAMED("outer_range", CapturedRange, outer, U32, 0),
    FIELD(CapturedRange, instance, U32),
};
const Table captured_range_table = TABLE("captured_range", CapturedRange, captured_range_columns);

static const Column layer_columns[] = {
    FIELD(Layer, name, U32),
    FIELD(Layer, type, U32),
    LIMITED(Layer, category, ID, CATEGORY_COUNT),
    LIMITED(Layer, source, ID, SOURCE_COUNT),
    LIMITED(Layer, network, OPTIONAL_ID, IN_NETWORKS),
    NAMED("outer_layer", Layer, outer, U32, 0),
    FIELD(Layer, shape, U32),
    FIELD(Layer, flops, I64),
    FIELD(Layer, provider, U32),
    FIELD(Layer, has_parameters, U32),
    FIELD(Layer, parameters, I64),
    FIELD(Layer, output_shape, U32),
    FIELD(Layer, precision, U32),
    FIELD(Layer, on_dla, U32),
};
const Table layer_table = TABLE("layer", Layer, layer_columns);

static const Column device_total_columns[] = {
    LIMITED(DeviceTotal, device, ID, IN_DEVICES),
    FIELD(DeviceTotal, kernels, AMOUNT),
    FIELD(DeviceTotal, copies, AMOUNT),
    NAMED("span_parts", DeviceTotal, span.ns, AMOUNTS, GPU_PART_COUNT),
    NAMED("window_parts", DeviceTotal, window.ns, AMOUNTS, GPU_PART_COUNT),
};
const Table device_total_table = TABLE("device_total", DeviceTotal, device_total_columns);

static const Column name_total_columns[] = {
    NAMED("name_group", NameTotal, group, ID, NAME_GROUP_COUNT),
    FIELD(NameTotal, name, U32),
    FIELD(NameTotal, calls, AMOUNT),
    FIELD(NameTotal, total_ns, AMOUNT),
    FIELD(NameTotal, min_ns, AMOUNT),
    FIELD(NameTotal, median_ns, AMOUNT),
    FIELD(NameTotal, max_ns, AMOUNT),
};
const Table name_total_table = TABLE("name_total", NameTotal, name_total_columns);

static const Column statistic_columns[] = {
    NAMED("row_group", Statistic, group, ID, GROUP_COUNT),
    FIELD(Statistic, name, U32),
    FIELD(Statistic, layer, OPTIONAL_ID),
    FIELD(Statistic, backward, U32),
    FIELD(Statistic, depth, U32),
    FIELD(Statistic, calls, AMOUNT),
    FIELD(Statistic, total_ns, AMOUNT),
    FIELD(Statistic, self_ns, AMOUNT),
    FIELD(Statistic, gpu_ns, AMOUNT),
    FIELD(Statistic, bytes, AMOUNT),
    FIELD(Statistic, min_ns, AMOUNT),
    FIELD(Statistic, median_ns, AMOUNT),
    FIELD(Statistic, p90_ns, AMOUNT),
    FIELD(Statistic, p99_ns, AMOUNT),
    FIELD(Statistic, max_ns, AMOUNT),
    NAMED("longest_lane", Statistic, longest.lane, ID, IN_LANES),
    NAMED("longest_start", Statistic, longest.start, AMOUNT, 0),
    LIMITED(Statistic, histogram, AMOUNTS, HISTOGRAM_BINS),
};
const Table statistic_table = TABLE("statistic", Statistic, statistic_columns);

static const Column layer_total_columns[] = {
    FIELD(LayerTotal, layer, ID),
    FIELD(LayerTotal, calls, AMOUNT),
    FIELD(LayerTotal, operations, AMOUNT),
    FIELD(LayerTotal, gpu_ns, AMOUNT),
    FIELD(LayerTotal, cpu_ns, AMOUNT),
    NAMED("longest_lane", LayerTotal, longest.lane, OPTIONAL_ID, IN_LANES),
    NAMED("longest_start", LayerTotal, longest.start, AMOUNT, 0),
    LIMITED(LayerTotal, phase_gpu_ns, AMOUNTS, PHASE_COUNT),
    LIMITED(LayerTotal, phase_cpu_ns, AMOUNTS, PHASE_COUNT),
};
const Table layer_total_table = TABLE("layer_total", LayerTotal, layer_total_columns);

static const Column operation_total_columns[] = {
    FIELD(OperationTotal, layer, ID),
    FIELD(OperationTotal, label, ID),
    FIELD(OperationTotal, calls, AMOUNT),
    FIELD(OperationTotal, total_ns, AMOUNT),
    FIELD(OperationTotal, max_ns, AMOUNT),
    NAMED("longest_lane", OperationTotal, longest.lane, ID, IN_LANES),
    NAMED("longest_start", OperationTotal, longest.start, AMOUNT, 0),
};
const Table operation_total_table = TABLE("operation_total", OperationTotal, operation_total_columns);

#define SCOPE(owners) \
    FIELD(Scope, id, ID), LIMITED(Scope, owner, ID, owners), FIELD(Scope, number, U32), \
        FIELD(Scope, iteration, OPTIONAL_ID), NAMED("last_nested", Scope, last, ID, 0), \
        LIMITED(Scope, lane, ID, IN_LANES), FIELD(Scope, unclosed, U32), FIELD(Scope, warmup, U32), \
        NAMED("start_ns", Scope, start, AMOUNT, 0), NAMED("end_ns", Scope, end, AMOUNT, 0), \
        FIELD(Scope, gpu_start, AMOUNT), FIELD(Scope, gpu_end, AMOUNT), FIELD(Scope, entry_name, U32), \
        FIELD(Scope, entry_start, AMOUNT), FIELD(Scope, entry_ns, AMOUNT), MEASURE(Scope, measure)

static const Column call_columns[] = {SCOPE(IN_NETWORKS)};
static const Column iteration_columns[] = {SCOPE(IN_LOOPS)};
const Table scope_tables[] = {
    [SCOPE_CALL] = TABLE("call", Scope, call_columns),
    [SCOPE_ITERATION] = TABLE("iteration", Scope, iteration_columns),
};
