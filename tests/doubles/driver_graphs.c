/* The stand-in driver's CUDA graphs: chains of kernels. As in CUDA, a node's id has its graph's in the top
 * half, an instantiated graph is a clone with ids of its own, and a destroyed graph's id is used again. */
#include "scenario.h"
#include "stand_in.h"

#include <cupti_runtime_cbid.h>

enum { GRAPHS = 8, NODES = 32 };

typedef struct {
    uint64_t id;
    StandInKernel kernel;
} Node;

typedef struct {
    bool in_use;
    int count;
    Node nodes[NODES];
} Graph;

static Graph graphs[GRAPHS];
static _Thread_local Graph *capturing;

static Graph *new_graph(void) {
    Graph *graph = graphs;
    while (graph->in_use)
        EXPECT(++graph < graphs + GRAPHS);
    *graph = (Graph){.in_use = true};
    return graph;
}

static void announce(CUpti_CallbackId id, Node *node, Node *original) {
    CUpti_GraphData data = {.node = (CUgraphNode)node, .originalNode = (CUgraphNode)original};
    stand_in_notify(CUPTI_CB_DOMAIN_RESOURCE, id, &(CUpti_ResourceData){.resourceDescriptor = &data});
}

static Node *add_node(Graph *graph, const StandInKernel *kernel) {
    EXPECT(graph->count < NODES);
    Node *node = &graph->nodes[graph->count];
    *node = (Node){(uint64_t)(graph - graphs + 1) << 32 | (uint64_t)graph->count++, *kernel};
    return node;
}

bool stand_in_capture(const StandInKernel *kernel) {
    if (capturing)
        announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, add_node(capturing, kernel), NULL);
    return capturing;
}

/* The order of the two notices is not documented, so this takes the one that can mislead. */
static void *copy_graph(Graph *original, CUpti_ActivityAPI call) {
    Graph *copy = new_graph();
    for (Node *node = original->nodes; node < original->nodes + original->count; node++) {
        Node *clone = add_node(copy, &node->kernel);
        announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, clone, node);
        announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, clone, NULL);
    }
    stand_in_end_call(call);
    return copy;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    capturing = new_graph();
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
    *pGraph = (cudaGraph_t)capturing;
    capturing = NULL;
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *pGraphClone, cudaGraph_t originalGraph) {
    *pGraphClone = copy_graph((Graph *)originalGraph, BEGIN_RUNTIME(cudaGraphClone_v10000));
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags) {
    *pGraphExec = copy_graph((Graph *)graph, BEGIN_RUNTIME(cudaGraphInstantiateWithFlags_v11040));
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaGraphLaunch_v10000);
    const Graph *graph = (Graph *)graphExec;
    for (const Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        stand_in_run_graph_node(&node->kernel, node->id, call);
    return stand_in_end_call(call);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    ((Graph *)graph)->in_use = false;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
    return cudaGraphDestroy((cudaGraph_t)graphExec);
}
