/* Shared by write.c, which writes the tables of structs, and write_timeline.c. */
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

/* The events, the pyramid and the accounts. */
void write_timeline(Writer *writer);
