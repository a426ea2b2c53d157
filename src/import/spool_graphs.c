#include "import/spool_graphs.h"

void graphs_add(GraphReader *graphs, ProcessReader *reader, const SpoolGraphNode *record) {
    GraphEntry entry = {record->node, record->original, record->time, .order = graphs->entries.count};
    if (record->record.kind == SPOOL_CAPTURED_RANGE) {
        const uint32_t push[] = {record->thread, record->range};
        StringId domain = process_string(reader, record->domain);
        entry.range = (CapturedRange){
            .name = process_string(reader, record->record.name),
            .detail = trace_detail(reader->trace, &(Detail){.domain = domain}),
            .instance = pool_intern(&graphs->captured_pushes, push, sizeof push),
        };
    }
    if (record->time > 0)
        array_push(&graphs->entries, entry);
}

static int by_node_and_time(const void *left, const void *right) {
    const GraphEntry *a = left, *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* The last entry of each creation ends up with its innermost range. */
void graphs_finish(GraphReader *graphs, Trace *trace) {
    array_sort(&graphs->entries, by_node_and_time);
    array_each (entry, &graphs->entries) {
        if (entry > graphs->entries.items && entry[-1].node == entry->node && entry[-1].time == entry->time)
            entry->captured_in = entry->range.outer = entry[-1].captured_in;
        if (entry->range.name)
            entry->captured_in = pool_intern(&trace->captured_ranges, &entry->range, sizeof entry->range) + 1;
    }
}

static const GraphEntry *last_before(const GraphReader *graphs, uint64_t node, int64_t time) {
    const GraphEntry wanted = {.node = node, .time = time};
    size_t low = array_count_before(&graphs->entries, &wanted, by_node_and_time);
    return low && graphs->entries.items[low - 1].node == node ? &graphs->entries.items[low - 1] : NULL;
}

/* Each step goes back in time, so a damaged file cannot make a cycle. */
uint32_t graphs_captured_in(const GraphReader *graphs, uint64_t node, int64_t time) {
    const GraphEntry *entry = last_before(graphs, node, time);
    while (entry && entry->original)
        entry = last_before(graphs, entry->original, entry->time);
    return entry ? entry->captured_in : 0;
}

bool graphs_captured_push(const GraphReader *graphs, uint32_t thread, uint32_t number) {
    const uint32_t push[] = {thread, number};
    return pool_count(&graphs->captured_pushes) &&
           pool_find(&graphs->captured_pushes, push, sizeof push) != NO_ID;
}

void graph_reader_free(GraphReader *graphs) {
    array_free(&graphs->entries);
    pool_free(&graphs->captured_pushes);
}
