#include "analysis/statistics.h"

#include <stddef.h>

static int ascending(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

int64_t percentile(TimeArray *values, int percent) {
    if (!values->count)
        return UNKNOWN;
    array_sort(values, ascending);
    return values->items[MIN(values->count * (size_t)percent / 100, values->count - 1)];
}

int64_t select_rank(int64_t *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank) {
    for (uint64_t dice = (uint64_t)high; low < high;) {
        dice = dice * 6364136223846793005U + 1;
        int64_t pivot = values[low + (ptrdiff_t)((dice >> 32) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                int64_t swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        low = rank > right ? left : low;
        high = rank < left ? right : high;
    }
    return values[rank];
}

ScopeList *group_by_owner(const ScopeArray *scopes, size_t owners) {
    ScopeList *groups = memory_new(owners, sizeof *groups);
    array_each (scope, scopes)
        array_push(&groups[scope->owner], scope);
    return groups;
}

bool find_working_window(const ScopeArray *scopes, uint32_t owner, int64_t *start, int64_t *end) {
    const Scope *last = NULL;
    *start = *end = 0;
    array_each (scope, scopes) {
        if (owner != NO_ID && scope->owner != owner)
            continue;
        *start = last ? MIN(*start, scope->start) : scope->start;
        *end = MAX(*end, scope->gpu_end);
        last = !last || scope->start >= last->start ? scope : last;
    }
    if (last && (!last->measure.operations || *end <= last->start))
        *end = MAX(*end, last->end);
    return last;
}

/* Of one field of Measure, without warm-up. Scopes that were cut short count only if there are no others. */
static int64_t median_of(const ScopeList *scopes, size_t offset) {
    TimeArray values = {0};
    for (uint32_t unclosed = 0; unclosed <= 1 && !values.count; unclosed++)
        array_each (scope, scopes)
            if (!(*scope)->warmup && !(*scope)->unclosed == !unclosed)
                array_push(&values, *(const int64_t *)((const char *)&(*scope)->measure + offset));
    int64_t median = percentile(&values, 50);
    array_free(&values);
    return median;
}

/* Saturates: many calls can each wait behind the same long queue. */
static void add_measure(Measure *total, const Measure *measure) {
    for (size_t offset = 0; offset < sizeof *total; offset += sizeof(int64_t)) {
        int64_t *sum = (int64_t *)((char *)total + offset);
        *sum = MIN(*sum + *(const int64_t *)((const char *)measure + offset), INT64_MAX / 16);
    }
}

void network_sum_up(Network *network, const ScopeList *calls) {
    *network = (Network){
        .name = network->name,
        .calls = (int64_t)calls->count,
        .median_ns = median_of(calls, offsetof(Measure, network_ns)),
        .latency_ns = median_of(calls, offsetof(Measure, latency_ns)),
        .queued_ns = median_of(calls, offsetof(Measure, queued_ns)),
        .cpu_ns = median_of(calls, offsetof(Measure, cpu_ns)),
        .gpu_span_ns = median_of(calls, offsetof(Measure, gpu_span_ns)),
    };
    const Scope *previous = NULL, *without_entry = NULL;
    array_each (item, calls) {
        const Scope *call = *item;
        add_measure(&network->total, &call->measure);
        /* An entry point that makes several calls counts once. */
        if (!previous || previous->entry_start != call->entry_start ||
            previous->entry_name != call->entry_name)
            network->entry_ns = MIN(network->entry_ns + call->entry_ns, INT64_MAX / 16);
        network->entry_name = call->entry_name;
        without_entry = call->entry_name ? without_entry : call;
        previous = call;
    }
    if (without_entry) {
        network->entry_name = 0;
        network->entry_ns = without_entry->entry_ns;
    }
}

void loop_sum_up(Loop *loop, const ScopeList *iterations) {
    loop->iterations = (int64_t)iterations->count;
    loop->warmup = loop->total_ns = loop->last_number = 0;
    array_each (iteration, iterations) {
        loop->warmup += (*iteration)->warmup;
        loop->total_ns += (*iteration)->measure.cpu_ns;
        loop->last_number = MAX(loop->last_number, (*iteration)->number);
    }
    loop->median_ns = median_of(iterations, offsetof(Measure, cpu_ns));
    loop->gpu_median_ns = median_of(iterations, offsetof(Measure, gpu_ns));
}
