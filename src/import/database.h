/* An input that is an SQLite database. It is someone else's file, so it is never written or locked, any
 * table or column may be missing, and any page may be damaged. */
#pragma once

#include "import/input.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *handle;
    bool cut;              /* the file is shorter than its header says */
    int64_t broken_tables; /* those that could not be read to their end */
    uint64_t rows_read;
} Database;

bool is_database(const Input *input);
/* A pipe or a gzip stream goes through a temporary file that has no name. Close it even after a failure. */
bool database_open(Database *database, Input *input, Error *error);
/* Opens a plain file as it is, for a quick look. */
bool database_peek(Database *database, const char *path);
void database_close(Database *database);

bool database_has_table(Database *database, const char *table);
/* `columns` is a list of names with spaces between. Those that the table lacks read as NULL. The result
 * is NULL if there is no such table, which database_next_row accepts. */
sqlite3_stmt *database_select(Database *database, const char *table, const char *columns, const char *clause);
/* Finalises the statement after its last row. */
bool database_next_row(Database *database, sqlite3_stmt *rows);

static inline int64_t column_integer(sqlite3_stmt *row, int column, int64_t otherwise) {
    /* Quicker than two column calls, and allowed on a connection that has no mutex. */
    sqlite3_value *value = sqlite3_column_value(row, column);
    int type = sqlite3_value_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) : otherwise;
}

static inline const char *column_text(sqlite3_stmt *row, int column) {
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}
