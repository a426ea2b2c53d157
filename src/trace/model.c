#include "dlperf/model.h"

#include "base/units.h"

const char *const event_kind_names[] = {"range",  "python",    "module",   "operator", "runtime",
                                        "driver", "mark",      "overhead", "kernel",   "copy",
                                        "memset", "gpu_range", "gpu_wait"};
const char *const counter_titles[] = {"Memory",  "Power",   "Clock",    "Temperature", "Bytes",
                                      "Counter", "CPU use", "Resident", "Reads",       "Writes"};
const char *const gpu_part_names[] = {"compute", "communication", "copy", "memset", "other work", "idle"};
const char *const cpu_part_names[] = {"own code", "launches",    "copies",  "allocation",
                                      "waiting",  "other calls", "returned"};
const char *const clock_check_names[] = {"reference", "matched", "unchecked"};
const char *const phase_names[] = {"other", "forward", "backward", "optimizer", "setup"};
const char *const category_names[] = {"convolution", "matmul",  "attention",     "normalization",
                                      "activation",  "pooling", "elementwise",   "reduction",
                                      "layout",      "copy",    "communication", "other"};
const char *const layer_source_names[] = {"annotation", "module", "engine", "operator", "library", "kernel"};

double measure_efficiency(const Measure *measure) {
    if (measure->operations)
        return measure->gpu_span_ns ? ratio_of(measure->compute_ns, measure->gpu_span_ns) : -1;
    return measure->leaf_layer_ns ? ratio_of(measure->leaf_layer_ns, measure->network_ns) : -1;
}

int64_t account_total(const Account *account) {
    int64_t total = 0;
    for (int part = 0; part < GPU_PART_COUNT; part++)
        total += account->ns[part];
    return total;
}

double account_utilization(const Account *account) {
    return ratio_of(account->ns[GPU_COMPUTE] + account->ns[GPU_COMMUNICATION], account_total(account));
}

void totals_free(Totals *totals) {
    array_free(&totals->devices);
    array_free(&totals->names);
    array_free(&totals->layers);
    array_free(&totals->operations);
}

int64_t layer_flops_per_second(const Layer *layer, int64_t calls, int64_t gpu_ns, int64_t backward_gpu_ns) {
    gpu_ns -=
        layer->source < SOURCE_OPERATOR ? backward_gpu_ns : 0; /* its FLOPs are those of a forward call */
    double rate = gpu_ns > 0 ? (double)layer->flops * (double)calls * 1e9 / (double)gpu_ns : 0;
    return rate > 0 && rate < (double)INT64_MAX ? (int64_t)(rate + 0.5) : UNKNOWN;
}
