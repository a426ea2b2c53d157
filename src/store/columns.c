/* Moves values between structs and SQLite, as tables.c describes them. */
#include "base/sqlite_open.h"
#include "store/tables.h"

void table_append_columns(const Table *table, Buffer *sql) {
    for (size_t i = 0; i < table->column_count; i++)
        buffer_printf(sql, "%s%s", i ? "," : "", table->columns[i].name);
}

static void bind_optional_id(sqlite3_stmt *statement, int parameter, uint32_t id) {
    if (id == NO_ID)
        sqlite3_bind_null(statement, parameter);
    else
        sqlite3_bind_int64(statement, parameter, id);
}

uint32_t column_optional_id(sqlite3_stmt *statement, int column) {
    return sqlite3_column_type(statement, column) == SQLITE_NULL
               ? NO_ID
               : (uint32_t)sqlite3_column_int64(statement, column);
}

ByteReader column_bytes(sqlite3_stmt *statement, int column) {
    const uint8_t *bytes = sqlite3_column_blob(statement, column);
    return (ByteReader){bytes, bytes ? bytes + sqlite3_column_bytes(statement, column) : NULL, false};
}

static void bind_amounts(sqlite3_stmt *statement, int parameter, const int64_t *amounts, int count) {
    Buffer blob = {0};
    for (int i = 0; i < count; i++)
        buffer_append_varint(&blob, (uint64_t)amounts[i]);
    sqlite3_bind_blob(statement, parameter, blob.items, (int)blob.count, free);
}

void table_bind(const Table *table, sqlite3_stmt *statement, const void *row) {
    for (int i = 0; i < (int)table->column_count; i++) {
        const Column *column = &table->columns[i];
        const void *field = (const char *)row + column->offset;
        if (column->type == COLUMN_AMOUNTS)
            bind_amounts(statement, i + 1, field, column->limit);
        else if (column->type == COLUMN_U32)
            sqlite3_bind_int64(statement, i + 1, *(const uint32_t *)field);
        else if (column->type == COLUMN_ID || column->type == COLUMN_OPTIONAL_ID)
            bind_optional_id(statement, i + 1, *(const uint32_t *)field);
        else if (*(const int64_t *)field == UNKNOWN)
            sqlite3_bind_null(statement, i + 1);
        else
            sqlite3_bind_int64(statement, i + 1, *(const int64_t *)field);
    }
}

static size_t limit_of(const Column *column, const Catalog *catalog) {
    const size_t counts[] = {
        NO_ID,
        [-IN_PROCESSES] = catalog->processes.count,
        [-IN_DEVICES] = catalog->devices.count,
        [-IN_TRACKS] = catalog->tracks.count,
        [-IN_LANES] = catalog->lanes.count,
        [-IN_NETWORKS] = catalog->networks.count,
        [-IN_LOOPS] = catalog->loops.count,
    };
    return column->limit > 0 ? (size_t)column->limit : counts[-column->limit];
}

static bool is_amount(int64_t value) {
    return value >= 0 && value <= INT64_MAX / 16;
}

static bool read_amounts(ByteReader blob, int64_t *amounts, int count) {
    for (int i = 0; i < count; i++)
        if (!is_amount(amounts[i] = (int64_t)read_varint(&blob)))
            return false;
    return !blob.failed;
}

static bool read_column(const Column *column, sqlite3_stmt *statement, int index, const Catalog *catalog,
                        void *field) {
    uint32_t *small = field;
    int64_t *large = field;
    switch (column->type) {
    case COLUMN_U32:
        *small = (uint32_t)sqlite3_column_int64(statement, index);
        return true;
    case COLUMN_ID:
    case COLUMN_OPTIONAL_ID:
        *small = column_optional_id(statement, index);
        return *small < limit_of(column, catalog) || (*small == NO_ID && column->type == COLUMN_OPTIONAL_ID);
    case COLUMN_I64:
        *large = sqlite3_column_type(statement, index) == SQLITE_NULL
                     ? UNKNOWN
                     : sqlite3_column_int64(statement, index);
        return true;
    case COLUMN_AMOUNT:
        return is_amount(*large = sqlite3_column_int64(statement, index));
    case COLUMN_AMOUNTS:
        return read_amounts(column_bytes(statement, index), large, column->limit);
    }
    return false;
}

bool table_read(const Table *table, sqlite3_stmt *statement, const Catalog *catalog, void *row) {
    for (int i = 0; i < (int)table->column_count; i++)
        if (!read_column(&table->columns[i], statement, i, catalog, (char *)row + table->columns[i].offset))
            return false;
    return true;
}

int open_database(const char *path, int flags, sqlite3 **database) {
    char *plain = memory_format("%s%s", *path == '/' ? "" : "./", path);
    int status = sqlite_open(plain, flags, database);
    free(plain);
    return status;
}
