/* A profile being written, and the helpers that its writers share. */
#pragma once

#include "store/pyramid.h"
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

/* Fills the event table, whose root page is `root`, while the database is closed, and meanwhile builds the
 * pyramid. Returns 0 or an errno. */
int write_event_pages(const Analysis *analysis, const char *path, uint32_t root, Pyramid *pyramid);
void write_pyramid(Writer *writer, const Pyramid *pyramid);
void write_accounts(Writer *writer);
void write_counters(Writer *writer);
void write_samples(Writer *writer);
void write_idle_causes(Writer *writer);
