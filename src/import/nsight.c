/* Nsight Systems' SQLite export. Tables and columns vary by version and by what was traced. */
#include "import/nsight.h"

#include "import/cuda_names.h"
#include "import/import.h"

uint32_t *memo_slot(IdMemo *memo, int64_t first, int64_t second) {
    const int64_t key[] = {first, second};
    uint32_t index = pool_intern(&memo->keys, key, sizeof key);
    if (index == memo->ids.count)
        array_push(&memo->ids, NO_ID);
    return &memo->ids.items[index];
}

StringId nsight_string(Nsight *nsight, int64_t id, NameKind kind) {
    static StringId (*const spell[])(Trace *, const char *) = {trace_string, cuda_call_name,
                                                               cuda_kernel_name};
    uint32_t *known = memo_slot(&nsight->strings, id, kind);
    if (*known == NO_ID) {
        sqlite3_stmt *lookup = nsight->string_by_id;
        bool found = id != UNKNOWN && lookup && !sqlite3_bind_int64(lookup, 1, id) &&
                     sqlite3_step(lookup) == SQLITE_ROW;
        *known = spell[kind](nsight->trace, found ? column_text(lookup, 0) : "");
        sqlite3_reset(lookup);
        trace_anomaly(nsight->trace, "missing-name", !found && id != UNKNOWN,
                      "Some names are missing from the export's string table; export it again.");
    }
    return *known;
}

/* Times count from the start of the session and can be negative, but not by weeks: that is CUPTI's 0 for
 * work it could not time, moved onto the session's clock. */
bool nsight_wall_time(Nsight *nsight, int64_t time, int64_t *wall) {
    bool usable = time > -LONGEST_PROFILE_NS / 8 && time < LONGEST_PROFILE_NS / 2;
    if (usable)
        *wall = time + nsight->epoch_ns;
    else
        trace_anomaly(nsight->trace, "untimed", 1, "Events with no usable time were left out.");
    return usable;
}

bool nsight_read_times(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    int64_t start = column_integer(row, 0, UNKNOWN), end = column_integer(row, 1, UNKNOWN);
    return nsight_wall_time(nsight, start || end ? start : UNKNOWN, &event->start) &&
           nsight_wall_time(nsight, end, &event->end);
}

void nsight_add(Nsight *nsight, Event event) {
    if (event.end >= event.start) {
        nsight->first = MIN(nsight->first, event.start);
        nsight->last = MAX(nsight->last, event.end);
    }
    trace_add(nsight->trace, event);
}

bool nsight_owns(Database *database) {
    static const char *const own_tables[] = {"StringIds", "META_DATA_EXPORT", "EXPORT_META_DATA",
                                             "NVTX_EVENTS"};
    for (size_t i = 0; i < LENGTH(own_tables); i++)
        if (database_has_table(database, own_tables[i]))
            return true;
    return false;
}

static bool check_kind(Database *database, const char *path, Error *error) {
    if (nsight_owns(database))
        return true;
    if (database_has_table(database, "StringTable"))
        return error_set(error,
                         "%s: an nvprof profile, which is not read; record it again with 'dlperf-tui run' "
                         "or 'nsys profile'",
                         path);
    if (database_has_table(database, "outline") && database_has_table(database, "lane"))
        return error_set(
            error, "%s: a dlperf-tui profile that is piped, zipped or damaged; name a plain copy", path);
    if (database->cut)
        return error_set(error, "%s: the SQLite file is cut short before its first event; copy it again",
                         path);
    return error_set(error,
                     "%s: an SQLite file that is not a dlperf-tui profile or an Nsight Systems export; make "
                     "one with 'nsys export --type sqlite'",
                     path);
}

static bool judge(Nsight *nsight, const char *path, Error *error) {
    const Database *database = &nsight->database;
    if (!database->cut && !database->broken_tables)
        return true;
    const char *damage = database->cut ? "is cut short" : "has damaged pages";
    if (nsight->first > nsight->last)
        return error_set(error, "%s: the SQLite file %s and has no whole event; copy or export it again",
                         path, damage);
    nsight->trace->run.complete = false;
    trace_anomaly(nsight->trace, database->cut ? "truncated" : "damaged-table", 1,
                  "%s %s. Each table was read as far as it is whole.", path, damage);
    return true;
}

static void read_tables(Nsight *nsight) {
    nsight->string_by_id = database_select(&nsight->database, "StringIds", "value", "WHERE id = ?");
    nsight_read_target(nsight);
    nsight_read_gpu_work(nsight);
    nsight_read_calls(nsight);
    nsight_read_nvtx(nsight);
    nsight_read_overhead(nsight);
    nsight_read_memory(nsight);
    nsight_read_names(nsight);
    sqlite3_finalize(nsight->string_by_id);
}

static bool read_export(Input *input, Trace *trace, Error *error) {
    Nsight nsight = {.trace = trace, .first = INT64_MAX, .last = INT64_MIN};
    bool ok =
        database_open(&nsight.database, input, error) && check_kind(&nsight.database, input->path, error);
    if (ok) {
        read_tables(&nsight);
        ok = judge(&nsight, input->path, error);
    }
    database_close(&nsight.database);
    array_free(&nsight.gpus);
    array_free(&nsight.views);
    IdMemo *memos[] = {&nsight.strings,  &nsight.processes,      &nsight.threads, &nsight.devices,
                       &nsight.contexts, &nsight.transfer_names, &nsight.domains};
    for (size_t i = 0; i < LENGTH(memos); i++) {
        pool_free(&memos[i]->keys);
        array_free(&memos[i]->ids);
    }
    return ok;
}

const Reader nsight_reader = {.name = "nsight", .recognises = is_database, .read = read_export};
