#include "cupti/graphs.h"

#include "core/collector.h"
#include "core/window.h"
#include "core/writer.h"
#include "nvtx/names.h"
#include "nvtx/ranges.h"

static _Thread_local int copying_depth;

void graph_copying(bool begins) {
    if (begins || copying_depth)
        copying_depth += begins ? 1 : -1;
}

/* 0 if unknown. */
static uint64_t id_of(const Cupti *cupti, CUgraphNode node) {
    uint64_t id = 0;
    return node && cupti->GetGraphNodeId(node, &id) == CUPTI_SUCCESS ? id : 0;
}

/* Before the capture window too, as graphs are captured during warm-up. */
static bool log_node(const SpoolGraphNode *node) {
    if (!node->node || node->time >= window_end())
        return false;
    writer_append(SPOOL_GRAPH_NODE, node, sizeof *node, NULL);
    return true;
}

static void log_range(const SpoolGraphNode *node, const OpenRange *range) {
    Text name = open_range_name(range), domain = name_of_handle(range->domain);
    Writer *writer = writer_begin(sizeof *node + writer_text_size(name) + writer_text_size(domain));
    if (!writer)
        return;
    SpoolText domain_text = writer_text(writer, domain);
    SpoolGraphNode *added = writer_record(writer, SPOOL_CAPTURED_RANGE, sizeof *added, name);
    *added = (SpoolGraphNode){
        added->record,         node->time, node->node, .domain = domain_text, .thread = writer->thread,
        .range = range->serial};
    writer_commit(writer);
}

void graph_node_created(const Cupti *cupti, const CUpti_ResourceData *resource) {
    const CUpti_GraphData *graph = resource->resourceDescriptor;
    if (copying_depth || !graph)
        return;
    SpoolGraphNode node = {.time = now_ns(), .node = id_of(cupti, graph->node)};
    if (!log_node(&node))
        return;
    const OpenRanges *open = ranges_now_open();
    for (const OpenRange *range = open->named; range < open->named + open->count; range++)
        log_range(&node, range);
}

void graph_node_cloned(const Cupti *cupti, const CUpti_ResourceData *resource) {
    const CUpti_GraphData *graph = resource->resourceDescriptor;
    if (graph)
        log_node(&(SpoolGraphNode){.time = now_ns(),
                                   .node = id_of(cupti, graph->node),
                                   .original = id_of(cupti, graph->originalNode)});
}
