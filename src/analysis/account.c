#include "analysis/account.h"

int span_by_start(const void *left, const void *right) {
    const Span *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->part, b->part);
}

int span_by_device_and_start(const void *left, const void *right) {
    const Span *a = left, *b = right;
    return a->device != b->device ? COMPARE(a->device, b->device) : span_by_start(a, b);
}

void account_pieces(const Span *operations, size_t count, SpanArray *pieces) {
    int64_t running_until[GPU_ACTIVITY_COUNT] = {0};
    size_t first_new = pieces->count;
    for (size_t i = 0; i < count; i++) {
        const Span *operation = &operations[i];
        running_until[operation->part] = MAX(running_until[operation->part], operation->end);
        /* Nothing starts before the next operation, so the parts take their turns in order. */
        int64_t now = operation->start, limit = i + 1 < count ? operations[i + 1].start : INT64_MAX;
        for (uint32_t part = 0; part < GPU_ACTIVITY_COUNT; part++) {
            int64_t end = MIN(running_until[part], limit);
            if (end <= now)
                continue;
            if (pieces->count > first_new && array_last(pieces)->end == now &&
                array_last(pieces)->part == part)
                array_last(pieces)->end = end;
            else
                array_push(pieces, (Span){now, end, part, operation->device});
            now = end;
        }
    }
}

Account account_between(const SpanArray *pieces, int64_t start, int64_t end) {
    Account account = {.ns[GPU_IDLE] = end - start};
    array_each (piece, pieces) {
        int64_t inside = overlap(piece->start, piece->end, start, end);
        account.ns[piece->part] += inside;
        account.ns[GPU_IDLE] -= inside;
    }
    return account;
}

void device_account_init(DeviceAccount *account, SpanArray *operations) {
    *account = (DeviceAccount){0};
    array_sort(operations, span_by_start);
    account_pieces(operations->items, operations->count, &account->pieces);
    account->busy_before = memory_new(account->pieces.count, sizeof *account->busy_before);
    for (size_t i = 1; i < account->pieces.count; i++) {
        const Span *previous = &account->pieces.items[i - 1];
        account->busy_before[i] = account->busy_before[i - 1] + previous->end - previous->start;
    }
}

static int64_t busy_until(const DeviceAccount *account, int64_t time) {
    const Span first_possible = {.start = time, .end = INT64_MAX};
    size_t low = array_count_before(&account->pieces, &first_possible, span_by_start);
    if (!low)
        return 0;
    const Span *piece = &account->pieces.items[low - 1];
    return account->busy_before[low - 1] + MIN(piece->end, time) - piece->start;
}

int64_t device_busy_between(const DeviceAccount *account, int64_t start, int64_t end) {
    return end > start ? busy_until(account, end) - busy_until(account, start) : 0;
}

void device_account_free(DeviceAccount *account) {
    array_free(&account->pieces);
    free(account->busy_before);
}
