/* Relates predict calls and iterations across threads. */
#include "analysis/passes.h"

typedef struct {
    uint64_t group;
    int64_t start;
    uint32_t scope;
} Ordered;

typedef ARRAY(Ordered) OrderedArray;

static int by_group_and_start(const void *left, const void *right) {
    const Ordered *a = left, *b = right;
    if (a->group != b->group)
        return COMPARE(a->group, b->group);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->scope, b->scope);
}

static OrderedArray order_scopes(const Analysis *analysis, ScopeKind kind, bool by_owner, bool by_process) {
    OrderedArray order = {0};
    array_each (scope, &analysis->scopes[kind]) {
        uint32_t process = analysis_id_space(analysis, analysis->scope_events[kind].items[scope->id]);
        uint64_t group = (uint64_t)(by_owner ? scope->owner : 0) << 32 | (by_process ? process : 0);
        array_push(&order, (Ordered){group, scope->start, scope->id});
    }
    array_sort(&order, by_group_and_start);
    return order;
}

static void number_scopes(Analysis *analysis, ScopeKind kind) {
    OrderedArray order = order_scopes(analysis, kind, true, kind == SCOPE_ITERATION);
    uint32_t number = 0;
    array_each (entry, &order) {
        number = entry > order.items && entry[-1].group == entry->group ? number + 1 : 1;
        analysis->scopes[kind].items[entry->scope].number = number;
    }
    array_free(&order);
}

/* Ids are in pre-order, so going backwards sees every child before its parent. */
static void find_last_nested(Analysis *analysis) {
    Scope *iterations = analysis->scopes[SCOPE_ITERATION].items;
    for (size_t id = analysis->scopes[SCOPE_ITERATION].count; id--;) {
        uint32_t outer = iterations[id].iteration;
        if (outer != NO_ID)
            iterations[outer].last = MAX(iterations[outer].last, iterations[id].last);
    }
}

static uint32_t iteration_at(const Analysis *analysis, const OrderedArray *order, uint32_t process,
                             int64_t time) {
    const Ordered wanted = {process, time, NO_ID};
    size_t low = array_count_before(order, &wanted, by_group_and_start);
    const Scope *iterations = analysis->scopes[SCOPE_ITERATION].items;
    uint32_t id = low && order->items[low - 1].group == process ? order->items[low - 1].scope : NO_ID;
    while (id != NO_ID && iterations[id].end <= time)
        id = iterations[id].iteration;
    return id;
}

/* PyTorch runs the backward pass on a thread of its own, which has no ProfilerStep. */
static void join_threads_without_iterations(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    bool *has_own = memory_new(trace->tracks.count, sizeof *has_own);
    array_each (event, &analysis->scope_events[SCOPE_ITERATION])
        has_own[analysis_event(analysis, *event)->track] = true;
    OrderedArray order = order_scopes(analysis, SCOPE_ITERATION, false, true);
    for (size_t id = 0; order.count && id < trace->events.count; id++) {
        const Event *event = analysis_event(analysis, id);
        if (event->kind < EVENT_KERNEL && !has_own[event->track])
            analysis->links[id].iteration =
                iteration_at(analysis, &order, analysis_id_space(analysis, id), event->start);
    }
    array_free(&order);
    free(has_own);
}

void connect_scopes(Analysis *analysis) {
    number_scopes(analysis, SCOPE_CALL);
    number_scopes(analysis, SCOPE_ITERATION);
    find_last_nested(analysis);
    join_threads_without_iterations(analysis);
    array_each (call, &analysis->scopes[SCOPE_CALL])
        call->iteration = analysis->links[analysis->scope_events[SCOPE_CALL].items[call->id]].iteration;
    array_each (launch, &analysis->launches) {
        analysis->links[launch->operation].call = analysis->links[launch->launch].call;
        analysis->links[launch->operation].iteration = analysis->links[launch->launch].iteration;
    }
}
