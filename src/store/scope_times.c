#include "store/scope_times.h"

#include "store/reader.h"

static const Column columns[] = {
    FIELD(ScopeTime, id, U32),
    FIELD(ScopeTime, owner, U32),
    FIELD(ScopeTime, number, U32),
    NAMED("last_nested", ScopeTime, last, U32, 0),
    FIELD(ScopeTime, unclosed, U32),
    FIELD(ScopeTime, warmup, U32),
    NAMED("start_ns", ScopeTime, start, AMOUNT, 0),
    FIELD(ScopeTime, cpu_ns, AMOUNT),
    FIELD(ScopeTime, network_ns, AMOUNT),
    FIELD(ScopeTime, operations, AMOUNT),
    FIELD(ScopeTime, gpu_ns, AMOUNT),
    NAMED("gpu_parts", ScopeTime, gpu, AMOUNTS, GPU_PART_COUNT),
};

ScopeTimes store_scope_times(Profile *profile, ScopeKind kind) {
    static const Table tables[SCOPE_KIND_COUNT] = {[SCOPE_CALL] = TABLE("call", ScopeTime, columns),
                                                   [SCOPE_ITERATION] =
                                                       TABLE("iteration", ScopeTime, columns)};
    ScopeTimes times = {0};
    reader_scan_table(profile, &tables[kind], &times);
    return times;
}
