/* A profile being written, and the helpers that its writers share. */
#pragma once

#include "store/store.h"
#include "store/tables.h"

/* After the first failure every call does nothing, so callers need not check. */
typedef struct {
    const Analysis *analysis;
    sqlite3 *database;
    bool failed;
    Error cause;
} Writer;

sqlite3_stmt *writer_prepare(Writer *writer, const char *sql);
/* Runs a bound statement and resets it. */
void writer_step(Writer *writer, sqlite3_stmt *statement);

/* `insert` takes the lane or counter, the level, the position and the blob. */
void writer_insert_tile(Writer *writer, sqlite3_stmt *insert, uint32_t owner, int level, int64_t position,
                        const Buffer *blob);

/* Rows come from an array, or from a pool of structs. A row's index is its rowid. */
void write_rows(Writer *writer, const Table *table, const void *rows, const Pool *pool, size_t count);

/* The events, the pyramid and the accounts. */
void write_timeline(Writer *writer);
void write_counters(Writer *writer);
void write_samples(Writer *writer);
void write_idle_causes(Writer *writer);
