/* How the structs of model.h map to the tables of schemas/profile.sql. One description serves both
 * writing and reading, and says what a value may be, so that a damaged file cannot index out of range. */
#pragma once

#include "base/buffer.h"
#include "dlperf/query.h"

#include <sqlite3.h>
#include <stddef.h>

typedef enum {
    COLUMN_U32,
    COLUMN_ID,          /* below the limit */
    COLUMN_OPTIONAL_ID, /* or NULL for NO_ID */
    COLUMN_I64,         /* NULL for UNKNOWN */
    COLUMN_AMOUNT,      /* a time or count: never negative, and small enough to add up */
    COLUMN_AMOUNTS,     /* `limit` of them in a blob */
} ColumnType;

/* A limit is a count, one of these catalog lists, or 0 for none. */
enum { IN_PROCESSES = -1, IN_DEVICES = -2, IN_TRACKS = -3, IN_LANES = -4, IN_NETWORKS = -5, IN_LOOPS = -6 };

typedef struct {
    const char *name;
    size_t offset;
    ColumnType type;
    int limit;
} Column;

typedef struct {
    const char *name;
    size_t row_size;
    const Column *columns;
    size_t column_count;
} Table;

#define NAMED(name, Row, field, type, limit) \
    { name, offsetof(Row, field), COLUMN_##type, limit }
#define LIMITED(Row, field, type, limit) NAMED(#field, Row, field, type, limit)
#define FIELD(Row, field, type) LIMITED(Row, field, type, 0)
#define TABLE(name, Row, columns) \
    { name, sizeof(Row), columns, LENGTH(columns) }

extern const Table run_table, outline_table, anomaly_table, process_table, device_table, track_table,
    counter_table, lane_table, network_table, loop_table, label_table, detail_table, layer_table,
    scope_tables[SCOPE_KIND_COUNT], device_total_table, name_total_table, statistic_table, layer_total_table,
    operation_total_table;

extern const Table captured_range_table;
extern const Table sampling_table, sampled_thread_table, concurrency_table, function_table, stack_frame_table;

extern const Table finding_table;

/* Appends the column names, with commas between. */
void table_append_columns(const Table *table, Buffer *sql);
/* Binds the row to parameters 1 onwards. */
void table_bind(const Table *table, sqlite3_stmt *statement, const void *row);
/* Reads result columns 0 onwards. False if a value is out of range. */
bool table_read(const Table *table, sqlite3_stmt *statement, const Catalog *catalog, void *row);

uint32_t column_optional_id(sqlite3_stmt *statement, int column);
ByteReader column_bytes(sqlite3_stmt *statement, int column);
/* Opens a file by its plain path, which SQLite would otherwise read as a URI if it began with "file:". */
int open_database(const char *path, int flags, sqlite3 **database);
