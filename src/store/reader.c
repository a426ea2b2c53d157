/* Running queries on an open profile, and the tables that are read by id. */
#include "store/reader.h"

#include <string.h>

void reader_fail(Profile *profile, const char *cause) {
    if (!profile->failed)
        error_format(&profile->failure, "%s: the profile is damaged (%s); copy or record it again",
                     profile->path, cause);
    profile->failed = true;
}

const char *profile_failure(const Profile *profile) {
    return profile->failed ? profile->failure.message : NULL;
}

static sqlite3_stmt *prepare(Profile *profile, const Table *table, const char *sql) {
    array_each (prepared, &profile->prepared)
        if (prepared->table == table && prepared->sql == sql)
            return prepared->statement;
    Buffer whole = {0};
    if (table) {
        buffer_append_string(&whole, "SELECT ");
        table_append_columns(table, &whole);
        buffer_printf(&whole, " FROM %s ", table->name);
    }
    buffer_append_string(&whole, sql);
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(profile->database, buffer_text(&whole), -1, &statement, NULL) == SQLITE_OK)
        array_push(&profile->prepared, (Prepared){table, sql, statement});
    else
        reader_fail(profile, sqlite3_errmsg(profile->database));
    array_free(&whole);
    return statement;
}

sqlite3_stmt *reader_query(Profile *profile, const Table *table, const char *sql, const int64_t *parameters,
                           size_t count) {
    sqlite3_stmt *statement = profile->failed ? NULL : prepare(profile, table, sql);
    sqlite3_reset(statement);
    for (size_t i = 0; statement && i < count; i++)
        sqlite3_bind_int64(statement, (int)i + 1, parameters[i]);
    return statement;
}

bool reader_step(Profile *profile, sqlite3_stmt *statement) {
    bool is_over = profile->failed || (profile->in_scan && profile->interrupted);
    int status = is_over ? SQLITE_DONE : sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE && status != SQLITE_INTERRUPT)
        reader_fail(profile, sqlite3_errmsg(profile->database));
    return status == SQLITE_ROW;
}

bool reader_next_row(Profile *profile, const Table *table, sqlite3_stmt *statement, void *row) {
    if (!reader_step(profile, statement))
        return false;
    if (!table_read(table, statement, &profile->catalog, row))
        reader_fail(profile, "a value is out of range");
    return !profile->failed;
}

/* The slot is NULL until the row has been read. */
static const void **cache_slot(Profile *profile, const Table *table, uint32_t id) {
    const uintptr_t key[] = {(uintptr_t)table, id};
    uint32_t slot = pool_intern(&profile->cache_keys, key, sizeof key);
    if (slot == profile->cached.count)
        array_push(&profile->cached, NULL);
    return &profile->cached.items[slot];
}

/* NULL if the row is missing or damaged. */
static const void *row_by_id(Profile *profile, const Table *table, uint32_t id) {
    const void **slot = cache_slot(profile, table, id);
    if (!*slot && !profile->failed) {
        void *row = arena_new(&profile->arena, table->row_size);
        if (reader_next_row(profile, table, READER_QUERY(profile, table, "WHERE id = ?", id), row))
            *slot = row;
        else
            reader_fail(profile, "a row is missing");
    }
    return *slot;
}

const char *profile_string(Profile *profile, StringId id) {
    const void **slot = cache_slot(profile, NULL, id);
    if (!*slot) {
        sqlite3_stmt *query = READER_QUERY(profile, NULL, "SELECT text FROM string WHERE id = ?", id);
        const char *text = reader_step(profile, query) ? (const char *)sqlite3_column_text(query, 0) : NULL;
        if (!text)
            reader_fail(profile, "a name is missing");
        *slot = text ? arena_copy(&profile->arena, text, strlen(text)) : "";
    }
    return *slot;
}

const Label *profile_label(Profile *profile, uint32_t id) {
    static const Label missing = {.layer = NO_ID};
    const Label *label = row_by_id(profile, &label_table, id);
    if (label && (label->kind >= EVENT_KERNEL) != (label->row >= ROW_STREAM))
        label = NULL;
    if (label && !kind_is_api_call(label->kind) &&
        label->part >= (label->row == ROW_STREAM ? GPU_ACTIVITY_COUNT : 1))
        label = NULL;
    if (!label)
        reader_fail(profile, "a label is inconsistent");
    return label ? label : &missing;
}

uint32_t store_rows_naming(Profile *profile, const char *text) {
    enum { MOST_LABELS = 1000000 }; /* about half a second */
    _Static_assert(ROW_KIND_COUNT <= 32, "each kind of row needs a bit");
    if (reader_step(profile, READER_QUERY(profile, NULL, "SELECT 1 FROM label WHERE id >= ?", MOST_LABELS)))
        return UINT32_MAX;
    sqlite3_stmt *query = READER_QUERY(
        profile, NULL, "SELECT row_kind, (SELECT text FROM string WHERE id = name) FROM label WHERE id < ?",
        MOST_LABELS);
    uint32_t rows = 0;
    while (reader_scan_step(profile, query)) {
        const char *name = (const char *)sqlite3_column_text(query, 1);
        if (!name || strcasestr(name, text))
            rows |= 1U << (uint32_t)sqlite3_column_int(query, 0) % 32;
    }
    return rows;
}

const Layer *profile_layer(Profile *profile, uint32_t id) {
    static const Layer missing = {.network = NO_ID};
    const Layer *layer = row_by_id(profile, &layer_table, id);
    return layer ? layer : &missing;
}

const Detail *profile_detail(Profile *profile, uint32_t id) {
    static const Detail missing = {0};
    const Detail *detail = row_by_id(profile, &detail_table, id);
    return detail ? detail : &missing;
}

Totals store_totals(Profile *profile, bool layers_only) {
    Totals totals = {0};
    reader_scan_table(profile, &layer_total_table, &totals.layers);
    reader_scan_table(profile, &operation_total_table, &totals.operations);
    if (!layers_only) {
        reader_load(profile, &device_total_table, &totals.devices);
        reader_scan_table(profile, &name_total_table, &totals.names);
    }
    return totals;
}

Totals store_device_totals(Profile *profile) {
    Totals totals = {0};
    reader_load(profile, &device_total_table, &totals.devices);
    return totals;
}

bool profile_scope(Profile *profile, ScopeKind kind, uint32_t id, Scope *scope) {
    const Table *table = &scope_tables[kind];
    return id != NO_ID &&
           reader_next_row(profile, table, READER_QUERY(profile, table, "WHERE id = ?", id), scope);
}

bool profile_scope_beside(Profile *profile, ScopeKind kind, uint32_t owner, int64_t start, int64_t id,
                          Direction direction, Scope *scope) {
#define AFTER "(start_ns, id) > (?1, ?2) ORDER BY start_ns, id LIMIT 1"
#define BEFORE "(start_ns, id) < (?1, ?2) ORDER BY start_ns DESC, id DESC LIMIT 1"
    static const char *const queries[2][2] = {
        {"WHERE " BEFORE, "WHERE " AFTER}, {"WHERE owner = ?3 AND " BEFORE, "WHERE owner = ?3 AND " AFTER}};
    const Table *table = &scope_tables[kind];
    const int64_t parameters[] = {start, id, owner};
    const char *sql = queries[owner != NO_ID][direction == FORWARD];
    return reader_next_row(profile, table,
                           reader_query(profile, table, sql, parameters, 2 + (owner != NO_ID)), scope);
}

ScopeArray profile_scopes(Profile *profile, ScopeKind kind, int64_t first_start, int64_t last_start) {
    const Table *table = &scope_tables[kind];
    ScopeArray scopes = {0};
    /* The + keeps the planner on the time index. */
    sqlite3_stmt *query =
        READER_QUERY(profile, table, "WHERE start_ns BETWEEN ? AND ? ORDER BY +id", first_start, last_start);
    reader_scan_rows(profile, table, query, &scopes);
    return scopes;
}
