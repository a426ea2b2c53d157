/* TensorRT's and MATLAB GPU Coder's range names, through the whole analysis. */
#include "analysis/analysis.h"
#include "unit.h"

#include <string.h>

typedef struct {
    Trace trace;
    Rules rules;
    Analysis analysis;
    uint32_t launches;
} Job;

static int begin(void **state) {
    Job *job = *state = memory_new(1, sizeof *job);
    Error error;
    trace_init(&job->trace);
    trace_thread(&job->trace, trace_add_process(&job->trace, 1), 1);
    return !rules_init(&job->rules, &error);
}

static int end(void **state) {
    Job *job = *state;
    analysis_free(&job->analysis);
    rules_free(&job->rules);
    trace_free(&job->trace);
    free(job);
    return 0;
}

static void add(Job *job, EventKind kind, const char *domain, const char *name, int64_t start, int64_t stop) {
    Trace *trace = &job->trace;
    uint32_t detail = trace_detail(trace, &(Detail){.domain = trace_string(trace, domain)});
    trace_add(trace, (Event){start, stop, trace_string(trace, name), detail, .kind = kind});
}

static void launch(Job *job, int64_t at, int64_t kernel_ns) {
    Trace *trace = &job->trace;
    Event call = {at,
                  at + 1,
                  trace_string(trace, "cuLaunchKernel"),
                  .correlation = ++job->launches,
                  .kind = EVENT_DRIVER,
                  .flags = FLAG_CORRELATED};
    trace_add(trace, call);
    uint32_t stream = trace_stream(trace, 0, trace_device(trace, 0, 0, 0), 0, 7);
    trace_add(trace, (Event){at + 5000, at + 5000 + kernel_ns, trace_string(trace, "kernel"),
                             .correlation = call.correlation, .track = stream, .kind = EVENT_KERNEL,
                             .flags = FLAG_CORRELATED});
}

static void finish(Job *job) {
    Error error;
    assert_true(trace_finish(&job->trace, &error));
    analyse(&job->analysis, &job->trace, &job->rules);
}

/* Zeroed if there is no such layer. */
static LayerTotal total_of(const Job *job, const char *name) {
    array_each (total, &job->analysis.totals.layers)
        if (!strcmp(trace_text(&job->trace, job->analysis.layers.items[total->layer].name), name))
            return *total;
    return (LayerTotal){0};
}

static int64_t calls_of(const Job *job, const char *name) {
    array_each (total, &job->analysis.totals.names)
        if (!strcmp(trace_text(&job->trace, total->name), name))
            return total->calls;
    return 0;
}

static void layers_are_typed_by_their_names(void **state) {
    static const struct {
        const char *name, *type;
        Category category;
    } layers[] = {
        {"Conv_3 + Add_4 + Relu_5", "Conv + Add + Relu", CATEGORY_CONVOLUTION},
        {"/layer1/layer1.0/conv1/Conv + /layer1/layer1.0/relu/Relu_1", "Conv + Relu", CATEGORY_CONVOLUTION},
        {"net/stem/Conv2D__12", "Conv2D", CATEGORY_CONVOLUTION},
        {"Conv_1 || Conv_2 || Conv_3", "Conv", CATEGORY_CONVOLUTION},
        {"fc.weight + /fc/Gemm", "Gemm", CATEGORY_MATMUL},
        {"/a/Conv + PWN(PWN(/a/Sigmoid + /a/Add), /a/Mul)", "Conv + Pointwise", CATEGORY_CONVOLUTION},
        {"PWN(Sigmoid_1, Mul_2)", "Pointwise", CATEGORY_ELEMENTWISE},
        {"Add_7 + MaxPool_8", "Add + MaxPool", CATEGORY_POOLING},
        {"Reformatting CopyNode for Input Tensor 0 to Conv_0 + Relu_1", "Reformat", CATEGORY_LAYOUT},
        {"conv1 input reformatter 0", "Reformat", CATEGORY_LAYOUT},
        {"{ForeignNode[/a/MatMul.../b/Add]}", "Myelin", CATEGORY_OTHER},
        {"(Unnamed Layer* 12) [Shuffle]", "Shuffle", CATEGORY_LAYOUT},
        {"model/layers/0/attention/PLUGIN_V2_GPTAttention_0", "GPTAttention", CATEGORY_ATTENTION},
        {"reshape_after_Gemm_9", "Reshape", CATEGORY_LAYOUT},
        {"node_Softmax_4", "Softmax", CATEGORY_ACTIVATION},
        {"_7 + ", "_7", CATEGORY_OTHER},
        {" + ", " + ", CATEGORY_OTHER},
        {"a/", "a/", CATEGORY_OTHER},
    };
    Job *job = *state;
    add(job, EVENT_RANGE, "TensorRT", "ExecutionContext::enqueueV3", 0, 1000);
    for (int64_t i = 0; i < (int64_t)LENGTH(layers); i++)
        add(job, EVENT_RANGE, "TensorRT", layers[i].name, 10 * i + 1, 10 * i + 9);
    finish(job);
    for (size_t i = 0; i < LENGTH(layers); i++) {
        LayerTotal total = total_of(job, layers[i].name);
        const Layer *layer = &job->analysis.layers.items[total.layer];
        assert_int_equal(total.calls, 1);
        assert_string_equal(trace_text(&job->trace, layer->type), layers[i].type);
        assert_int_equal(layer->category, layers[i].category);
        assert_int_equal(layer->network, 0);
    }
}

static void building_an_engine_is_kept_apart_from_inference(void **state) {
    Job *job = *state;
    add(job, EVENT_RANGE, "TensorRT", "building", 0, 500);
    add(job, EVENT_RANGE, "TensorRT", "Conv_0", 10, 100);
    launch(job, 20, 30);
    add(job, EVENT_RANGE, "TensorRT", "ExecutionContext::enqueue", 200, 300); /* as in calibration */
    launch(job, 220, 40);
    add(job, EVENT_RANGE, "", "myelinGraphDeserializeBinary", 600, 700);
    add(job, EVENT_RANGE, "TensorRT", "ExecutionContext::enqueue", 1000, 1100);
    add(job, EVENT_RANGE, "TensorRT", "Conv_0", 1010, 1090);
    launch(job, 1020, 5);
    finish(job);
    assert_int_equal(job->analysis.scopes[SCOPE_CALL].count, 1);
    assert_int_equal(job->analysis.outline.window_start, 1000);
    assert_int_equal(total_of(job, "Conv_0").calls, 1);
    assert_int_equal(total_of(job, "Conv_0").phase_gpu_ns[PHASE_FORWARD], 5);
    assert_int_equal(total_of(job, "building").phase_gpu_ns[PHASE_SETUP], 70);
    assert_int_equal(total_of(job, "myelinGraphDeserializeBinary").phase_cpu_ns[PHASE_SETUP], 100);
}

static void generated_functions_and_loops_keep_their_source_lines(void **state) {
    Job *job = *state;
    add(job, EVENT_RANGE, "", "#initFcn#net_once#net_init.cu#8", 0, 100);
    launch(job, 10, 7);
    add(job, EVENT_RANGE, "", "#fcn#net_predict#src/net.cu#31", 200, 400);
    add(job, EVENT_RANGE, "", "#loop#net_loop_0##40#25#I3", 210, 250);
    add(job, EVENT_RANGE, "", "#loop#net_loop_0##40#26", 260, 300);
    add(job, EVENT_MARK, "", "#cudaMemcpy#52", 310, 310);
    add(job, EVENT_RANGE, "", "#fcn#", 500, 510);
    finish(job);
    assert_int_equal(total_of(job, "net_once").phase_gpu_ns[PHASE_SETUP], 7);
    assert_int_equal(calls_of(job, "net_predict (src/net.cu:31)"), 1);
    assert_int_equal(calls_of(job, "net_loop_0 (line 40)"), 2);
    assert_int_equal(calls_of(job, "#fcn#"), 1);
    assert_string_equal(trace_text(&job->trace, job->analysis.networks.items->name), "net_predict");
    assert_string_equal(trace_text(&job->trace, job->analysis.loops.items->name), "net_loop_0");
    const char *mark = "";
    for (size_t id = 0; id < job->trace.events.count; id++)
        if (analysis_event(&job->analysis, id)->kind == EVENT_MARK)
            mark = trace_text(&job->trace, analysis_label(&job->analysis, id)->name);
    assert_string_equal(mark, "cudaMemcpy (line 52)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(layers_are_typed_by_their_names, begin, end),
        cmocka_unit_test_setup_teardown(building_an_engine_is_kept_apart_from_inference, begin, end),
        cmocka_unit_test_setup_teardown(generated_functions_and_loops_keep_their_source_lines, begin, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
