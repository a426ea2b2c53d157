#include "store/scope_times.h"

#include "store/reader.h"

#include <stddef.h>

#define FIELD(field, type) \
    { #field, offsetof(ScopeTime, field), COLUMN_##type, 0 }

static const Column columns[] = {
    FIELD(id, U32),
    FIELD(owner, U32),
    FIELD(number, U32),
    {"last_nested", offsetof(ScopeTime, last), COLUMN_U32, 0},
    FIELD(unclosed, U32),
    FIELD(warmup, U32),
    {"start_ns", offsetof(ScopeTime, start), COLUMN_AMOUNT, 0},
    FIELD(cpu_ns, AMOUNT),
    FIELD(network_ns, AMOUNT),
    FIELD(operations, AMOUNT),
    FIELD(gpu_ns, AMOUNT),
    {"gpu_parts", offsetof(ScopeTime, gpu), COLUMN_AMOUNTS, GPU_PART_COUNT},
};

ScopeTimes store_scope_times(Profile *profile, ScopeKind kind) {
    static const Table tables[SCOPE_KIND_COUNT] = {
        [SCOPE_CALL] = {"call", sizeof(ScopeTime), columns, LENGTH(columns)},
        [SCOPE_ITERATION] = {"iteration", sizeof(ScopeTime), columns, LENGTH(columns)}};
    ScopeTimes times = {0};
    reader_scan_table(profile, &tables[kind], &times);
    return times;
}
