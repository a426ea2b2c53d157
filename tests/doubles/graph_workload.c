/* Captures and replays CUDA graphs through the stand-in driver. */
#include "launching.h"

static void library_call(int64_t duration_ns) {
    begin_in_domain("cuBLAS", "cublasSgemm_v2");
    launch("work", duration_ns);
    end_in_domain("cuBLAS");
}

static void network(void) {
    dlperf_begin_predict("net");
    begin_layer("Block", "block");
    begin_layer("Conv2D", "conv");
    launch("work", 10 * MICROSECOND);
    library_call(20 * MICROSECOND);
    end_layer();
    launch("work", 2 * MICROSECOND);
    end_layer();
    library_call(4 * MICROSECOND);
    library_call(5 * MICROSECOND);
    launch("loose", MICROSECOND);
    dlperf_end();
}

static void other_network(void) {
    layer("Linear", "other", "work", 7 * MICROSECOND);
}

/* What is replayed is a clone of a clone, and the graphs that it came from are gone. */
static cudaGraphExec_t capture(void (*run)(void)) {
    cudaGraph_t graph, clone;
    cudaGraphExec_t executable;
    cuInit(0);
    cudaStreamBeginCapture(NULL, cudaStreamCaptureModeGlobal);
    run();
    cudaStreamEndCapture(NULL, &graph);
    begin_layer("Setup", "bystander");
    cudaGraphClone(&clone, graph);
    cudaGraphInstantiateWithFlags(&executable, clone, 0);
    end_layer();
    cudaGraphDestroy(clone);
    cudaGraphDestroy(graph);
    return executable;
}

static void replay(cudaGraphExec_t executable, bool as_predict_call) {
    for (int i = 0; i < 5; i++) {
        dlperf_begin_iteration();
        if (as_predict_call)
            dlperf_begin_predict("net");
        take_a_moment();
        cudaGraphLaunch(executable, NULL);
        take_a_moment();
        if (as_predict_call)
            dlperf_end();
        dlperf_end();
    }
    cudaDeviceSynchronize();
}

static void in_predict_calls(void) {
    replay(capture(network), true);
}

static void reused_ids(void) {
    cudaGraphExec_t first = capture(network);
    replay(first, false);
    cudaGraphExecDestroy(first);
    replay(capture(other_network), false);
}

static void inside_layer(void) {
    cudaGraphExec_t executable = capture(network);
    dlperf_begin_predict("outer");
    begin_layer("Model", "around");
    replay(executable, false);
    end_layer();
    dlperf_end();
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"in-predict-calls", in_predict_calls},
                                         {"reused-ids", reused_ids},
                                         {"inside-layer", inside_layer},
                                         {0}};
    alarm(100);
    return run_scenario(scenarios, argc, argv);
}
