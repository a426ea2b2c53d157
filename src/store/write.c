#include "store/pages.h"
#include "store/writer.h"

#include <errno.h>
#include <string.h>

extern const char profile_schema[];

static void check(Writer *writer, int status) {
    if (writer->failed || status == SQLITE_OK || status == SQLITE_DONE)
        return;
    int cause = errno;
    writer->failed = true;
    error_format(&writer->cause, "%s",
                 status == SQLITE_IOERR && cause ? strerror(cause) : sqlite3_errmsg(writer->database));
}

static void execute(Writer *writer, const char *sql) {
    if (!writer->failed)
        check(writer, sqlite3_exec(writer->database, sql, NULL, NULL, NULL));
}

sqlite3_stmt *writer_prepare(Writer *writer, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (!writer->failed)
        check(writer, sqlite3_prepare_v2(writer->database, sql, -1, &statement, NULL));
    return statement;
}

void writer_step(Writer *writer, sqlite3_stmt *statement) {
    if (!writer->failed)
        check(writer, sqlite3_step(statement));
    sqlite3_reset(statement);
}

void writer_insert_tile(Writer *writer, sqlite3_stmt *insert, uint32_t owner, int level, int64_t position,
                        const Buffer *blob) {
    sqlite3_bind_int64(insert, 1, owner);
    sqlite3_bind_int(insert, 2, level);
    sqlite3_bind_int64(insert, 3, position);
    sqlite3_bind_blob(insert, 4, blob->items, (int)blob->count, SQLITE_STATIC);
    writer_step(writer, insert);
}

void write_rows(Writer *writer, const Table *table, const void *rows, const Pool *pool, size_t count) {
    bool lists_id = !strcmp(table->columns[0].name, "id");
    Buffer sql = {0};
    buffer_printf(&sql, "INSERT INTO %s (", table->name);
    table_append_columns(table, &sql);
    buffer_append_string(&sql, lists_id ? ") VALUES (?" : ",rowid) VALUES (?,?");
    buffer_repeat(&sql, ",?", (int)table->column_count - 1);
    buffer_append_string(&sql, ")");
    sqlite3_stmt *insert = writer_prepare(writer, buffer_text(&sql));
    for (uint32_t i = 0; i < count && !writer->failed; i++) {
        table_bind(table, insert, pool ? pool_get(pool, i) : (const char *)rows + i * table->row_size);
        if (!lists_id)
            sqlite3_bind_int64(insert, (int)table->column_count + 1, i);
        writer_step(writer, insert);
    }
    sqlite3_finalize(insert);
    array_free(&sql);
}

#define write_array(writer, table, array) write_rows(writer, table, (array)->items, NULL, (array)->count)

static void write_strings(Writer *writer) {
    const Pool *strings = &writer->analysis->trace->strings;
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO string VALUES (?,?)");
    for (uint32_t id = 0; id < pool_count(strings) && !writer->failed; id++) {
        sqlite3_bind_int64(insert, 1, id);
        sqlite3_bind_text(insert, 2, pool_get(strings, id), -1, SQLITE_STATIC);
        writer_step(writer, insert);
    }
    sqlite3_finalize(insert);
}

static void write_words(Writer *writer, const char *subject, const char *const *words, int count) {
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO vocabulary VALUES (?,?,?)");
    for (int id = 0; id < count && !writer->failed; id++) {
        sqlite3_bind_text(insert, 1, subject, -1, SQLITE_STATIC);
        sqlite3_bind_int(insert, 2, id);
        sqlite3_bind_text(insert, 3, words[id], -1, SQLITE_STATIC);
        writer_step(writer, insert);
    }
    sqlite3_finalize(insert);
}

static void write_tables(Writer *writer) {
    const Analysis *analysis = writer->analysis;
    const Trace *trace = analysis->trace;
    write_rows(writer, &run_table, &trace->run, NULL, 1);
    write_rows(writer, &outline_table, &analysis->outline, NULL, 1);
    write_array(writer, &anomaly_table, &trace->anomalies);
    write_array(writer, &process_table, &trace->processes);
    write_array(writer, &device_table, &trace->devices);
    write_array(writer, &track_table, &trace->tracks);
    write_array(writer, &counter_table, &trace->counters);
    write_array(writer, &lane_table, &analysis->lanes);
    write_array(writer, &network_table, &analysis->networks);
    write_array(writer, &loop_table, &analysis->loops);
    write_array(writer, &layer_table, &analysis->layers);
    write_rows(writer, &label_table, NULL, &analysis->labels, pool_count(&analysis->labels));
    write_rows(writer, &detail_table, NULL, &trace->details, pool_count(&trace->details));
    write_rows(writer, &captured_range_table, NULL, &trace->captured_ranges,
               pool_count(&trace->captured_ranges));
    for (int kind = 0; kind < SCOPE_KIND_COUNT; kind++)
        write_array(writer, &scope_tables[kind], &analysis->scopes[kind]);
    write_array(writer, &device_total_table, &analysis->totals.devices);
    write_array(writer, &name_total_table, &analysis->totals.names);
    write_array(writer, &statistic_table, &analysis->statistics);
    write_array(writer, &layer_total_table, &analysis->totals.layers);
    write_array(writer, &operation_total_table, &analysis->totals.operations);
    write_array(writer, &finding_table, &analysis->findings);
    write_strings(writer);
    write_words(writer, "kind", event_kind_names, EVENT_KIND_COUNT);
    write_words(writer, "category", category_names, CATEGORY_COUNT);
    write_words(writer, "phase", phase_names, PHASE_COUNT);
    write_words(writer, "source", layer_source_names, SOURCE_COUNT);
}

/* No journal: a file that is not finished is thrown away. */
static void begin(Writer *writer, const char *path) {
    if (!writer->failed)
        check(writer, open_database(path, SQLITE_OPEN_READWRITE, &writer->database));
    execute(writer, "PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE");
}

static void commit(Writer *writer) {
    execute(writer, "COMMIT");
    check(writer, sqlite3_close(writer->database));
    writer->database = NULL;
}

/* Returns the event table's root page. */
static uint32_t create_tables(Writer *writer, const char *path) {
    begin(writer, path);
    char *setup = memory_format("PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA synchronous = OFF;"
                                "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
                                STORE_PAGE_SIZE, STORE_APPLICATION_ID, STORE_FORMAT_VERSION);
    execute(writer, setup);
    free(setup);
    execute(writer, profile_schema);
    sqlite3_stmt *select = writer_prepare(writer, "SELECT rootpage FROM sqlite_master WHERE name = 'event'");
    uint32_t root =
        select && sqlite3_step(select) == SQLITE_ROW ? (uint32_t)sqlite3_column_int(select, 0) : 0;
    check(writer, sqlite3_finalize(select));
    commit(writer);
    return root;
}

bool store_write(const Analysis *analysis, const char *path, const char *name, Error *error) {
    Writer writer = {.analysis = analysis};
    Pyramid pyramid = {0};
    uint32_t root = create_tables(&writer, path);
    int cause = writer.failed ? 0 : write_event_pages(analysis, path, root, &pyramid);
    if (cause) {
        writer.failed = true;
        error_format(&writer.cause, "%s", strerror(cause));
    }
    /* This commit syncs the whole file. */
    begin(&writer, path);
    execute(&writer, "BEGIN");
    write_tables(&writer);
    write_pyramid(&writer, &pyramid);
    pyramid_free(&pyramid);
    write_accounts(&writer);
    write_counters(&writer);
    write_samples(&writer);
    write_idle_causes(&writer);
    commit(&writer);
    return !writer.failed || error_set(error, "%s: cannot write: %s; free some space or choose another place",
                                       name, writer.cause.message);
}
