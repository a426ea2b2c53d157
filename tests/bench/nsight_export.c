#include "nsight_export.h"

#include "base/pool.h"
#include "made_up_job.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);"
    "CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs INTEGER);"
    "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1712195495000000000);"
    "CREATE TABLE TARGET_INFO_GPU (id INTEGER, name TEXT, busLocation TEXT, totalMemory INTEGER,"
    " memoryBandwidth INTEGER, smCount INTEGER, chipName TEXT, cuDevice INTEGER);"
    "INSERT INTO TARGET_INFO_GPU VALUES (0, 'Synthetic GPU', '0000:00:00.0', 34079637504, 0, 80, '', 0);"
    "CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId INTEGER, cudaId INTEGER, pid INTEGER, uuid TEXT,"
    " numMultiprocessors INTEGER);"
    "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 1102, NULL, 80);"
    "CREATE TABLE NVTX_EVENTS (start INTEGER, end INTEGER, globalTid INTEGER, text TEXT,"
    " eventType INTEGER DEFAULT 59, domainId INTEGER DEFAULT 0, textId INTEGER, rangeId INTEGER,"
    " category INTEGER, color INTEGER, endGlobalTid INTEGER, uint64Value INTEGER, int64Value INTEGER,"
    " doubleValue REAL, jsonTextId INTEGER, jsonText TEXT, binaryData TEXT);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INTEGER, end INTEGER, globalTid INTEGER,"
    " nameId INTEGER, correlationId INTEGER, eventClass INTEGER DEFAULT 0, returnValue INTEGER DEFAULT 0,"
    " callchainId INTEGER);"
#define GPU_COLUMNS \
    "start INTEGER, end INTEGER, globalPid INTEGER, correlationId INTEGER, streamId INTEGER," \
    " deviceId INTEGER DEFAULT 0, contextId INTEGER DEFAULT 1, graphNodeId INTEGER"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (" GPU_COLUMNS ", demangledName INTEGER, shortName INTEGER,"
    " gridX INTEGER, gridY INTEGER DEFAULT 1, gridZ INTEGER DEFAULT 1, blockX INTEGER DEFAULT 256,"
    " blockY INTEGER DEFAULT 1, blockZ INTEGER DEFAULT 1, registersPerThread INTEGER DEFAULT 32,"
    " staticSharedMemory INTEGER DEFAULT 0, dynamicSharedMemory INTEGER DEFAULT 0);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (" GPU_COLUMNS ", bytes INTEGER DEFAULT 4816896,"
    " copyKind INTEGER DEFAULT 1, srcKind INTEGER DEFAULT 0, dstKind INTEGER DEFAULT 2);";

enum { RANGES, CALLS, KERNELS, COPIES, STRINGS, TABLE_COUNT };

/* ?1 start, ?2 end, ?3 process and thread, ?4 name, ?5 correlation, ?6 stream, ?7 size. */
static const char *const inserts[TABLE_COUNT] = {
    "INSERT INTO NVTX_EVENTS (start, end, globalTid, text) VALUES (?1, ?2, ?3, ?4)",
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, nameId, correlationId)"
    " VALUES (?1, ?2, ?3, ?4, ?5)",
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, demangledName, shortName, correlationId,"
    " streamId, gridX) VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7 * 128)",
    "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY (start, end, globalPid, correlationId, streamId)"
    " VALUES (?1, ?2, ?3, ?5, ?6)",
    "INSERT INTO StringIds VALUES (?1, ?2)",
};

typedef struct {
    sqlite3_stmt *inserts[TABLE_COUNT];
    Pool strings;
    bool ok;
} Export;

static void insert(Export *export, int table) {
    export->ok = export->ok && sqlite3_step(export->inserts[table]) == SQLITE_DONE;
    sqlite3_reset(export->inserts[table]);
}

static uint32_t string_id(Export *export, const char *text) {
    size_t known = pool_count(&export->strings);
    uint32_t id = pool_intern(&export->strings, text, strlen(text));
    if (id == known) {
        sqlite3_bind_int64(export->inserts[STRINGS], 1, id);
        sqlite3_bind_text(export->inserts[STRINGS], 2, text, -1, SQLITE_TRANSIENT);
        insert(export, STRINGS);
    }
    return id;
}

static void write_row(void *context, const JobEvent *event) {
    Export *export = context;
    int table = event->kind < JOB_CALL ? RANGES : CALLS + (int)(event->kind - JOB_CALL);
    int64_t owner = INT64_C(1) << 48 | (int64_t)JOB_PROCESS << 24 | (table <= CALLS ? event->track : 0);
    int64_t name = table == RANGES ? 0 : string_id(export, event->name);
    const int64_t values[] = {event->start,       event->end,   owner,      name,
                              event->correlation, event->track, event->size};
    sqlite3_stmt *statement = export->inserts[table];
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++)
        sqlite3_bind_int64(statement, i + 1, values[i]);
    if (table == RANGES)
        sqlite3_bind_text(statement, 4, event->name, -1, SQLITE_TRANSIENT);
    insert(export, table);
}

bool write_nsight_export(const char *path, int64_t events) {
    sqlite3 *database;
    Export export = {.ok =
                         !sqlite3_open(path, &database) && !sqlite3_exec(database, schema, NULL, NULL, NULL)};
    for (int table = 0; table < TABLE_COUNT; table++)
        export.ok =
            export.ok && !sqlite3_prepare_v2(database, inserts[table], -1, &export.inserts[table], NULL);
    if (export.ok)
        play_job(events, write_row, &export);
    bool ok = export.ok && !sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
    if (!ok)
        fprintf(stderr, "%s: %s\n", path, sqlite3_errmsg(database));
    for (int table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(export.inserts[table]);
    sqlite3_close(database);
    pool_free(&export.strings);
    return ok;
}
