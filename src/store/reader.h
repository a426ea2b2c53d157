/* An open profile, and the helpers that its queries share. */
#pragma once

#include "store/store.h"
#include "store/tables.h"

typedef struct {
    const Table *table;
    const char *sql;
    sqlite3_stmt *statement;
} Prepared;

struct Profile {
    sqlite3 *database;
    char *path;
    Catalog catalog;
    ARRAY(Prepared) prepared;
    Pool cache_keys; /* (table, id) of the rows read by id */
    ARRAY(const void *) cached;
    Arena arena;
    bool (*should_stop)(void *context);
    void *stop_context;
    double progress;
    bool in_scan, interrupted, failed;
    Error failure;
};

/* A part of store_read_trace. */
void store_read_stated_layers(Profile *profile, Trace *trace);

void reader_fail(Profile *profile, const char *cause);

/* A statement with `parameters` bound, prepared once for each literal `sql`. With a table, `sql` is what
 * follows "SELECT columns FROM table". NULL after a failure, which reader_step accepts. */
sqlite3_stmt *reader_query(Profile *profile, const Table *table, const char *sql, const int64_t *parameters,
                           size_t count);
#define READER_QUERY(profile, table, sql, ...) \
    reader_query(profile, table, sql, (const int64_t[]){__VA_ARGS__}, \
                 LENGTH(((const int64_t[]){__VA_ARGS__})))

bool reader_step(Profile *profile, sqlite3_stmt *statement);
/* Steps, and reads the row into its struct. */
bool reader_next_row(Profile *profile, const Table *table, sqlite3_stmt *statement, void *row);

#define reader_append_rows(profile, table, statement, array) \
    for (sqlite3_stmt *rows = (statement); array_reserve(array, (array)->count + 1), \
                      reader_next_row(profile, table, rows, &(array)->items[(array)->count]);) \
    (array)->count++

/* For a query whose cost follows the profile's size: these end early if it is interrupted. */
bool reader_scan_step(Profile *profile, sqlite3_stmt *statement);
#define reader_scan_rows(profile, table, statement, array) \
    do { \
        (profile)->in_scan = true; \
        reader_append_rows(profile, table, statement, array); \
        (profile)->in_scan = false; \
        (array)->count = (profile)->interrupted ? 0 : (array)->count; \
    } while (0)
#define reader_scan_table(profile, table, array) \
    reader_scan_rows(profile, table, reader_query(profile, table, "ORDER BY rowid", NULL, 0), array)

#define reader_load(profile, table, array) \
    reader_append_rows(profile, table, reader_query(profile, table, "ORDER BY rowid", NULL, 0), array)
