#include "import/database.h"

#include "base/pending_file.h"
#include "base/progress.h"
#include "base/sqlite_header.h"
#include "base/sqlite_open.h"
#include "base/system.h"
#include "import/input_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool is_database(const Input *input) {
    return input->window.count >= SQLITE_HEADER_SIZE &&
           !memcmp(input->window.items, SQLITE_MAGIC, sizeof SQLITE_MAGIC);
}

static bool open_uri(Database *database, const char *path, const char *parameters) {
    Buffer uri = {0};
    buffer_append_string(&uri, *path == '/' ? "file:" : "file:./");
    for (const char *at = path; *at; at++)
        buffer_printf(&uri, isalnum((unsigned char)*at) ? "%c" : "%%%02x", (unsigned char)*at);
    buffer_append_string(&uri, parameters);
    int status = sqlite_open(buffer_text(&uri), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, &database->handle);
    array_free(&uri);
    if (status != SQLITE_OK)
        return false;
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    /* Despite its name, this is what lets SQLite read the pages that a cut file still has. */
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    return true;
}

static const char *named_copy;

static void remove_copy_name(void) {
    if (named_copy)
        unlink(named_copy);
    named_copy = NULL;
}

/* The name goes before the first byte is written, so that no way of dying leaves the copy behind. Only
 * whole pages are kept: SQLite would read the rest of a cut one as zeros, which look like data. */
static bool open_copy(Database *database, Input *input, uint64_t page_size, uint64_t *size) {
    char *path = memory_format("%s/" PENDING_FILE_PREFIX "XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    named_copy = descriptor >= 0 ? path : NULL;
    atexit(remove_copy_name); /* opening can run out of memory */
    bool ok = named_copy && open_uri(database, path, "?nolock=1");
    remove_copy_name();
    memset(input->window.items + SQLITE_JOURNAL_KIND_AT, 1, 2); /* a write-ahead log would need the name */
    ok = ok && input_copy_to(input, descriptor);
    *size = input->window_offset + input->window.count;
    ok = ok && !ftruncate(descriptor, (off_t)(*size - *size % page_size));
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    errno = cause;
    return ok;
}

bool database_peek(Database *database, const char *path) {
    *database = (Database){0};
    return open_uri(database, path, "?immutable=1");
}

bool database_open(Database *database, Input *input, Error *error) {
    *database = (Database){0};
    uint64_t page_size = sqlite_header_field(input->window.items, SQLITE_PAGE_SIZE_AT, 2),
             size = input->file_size;
    page_size = page_size <= 1 ? 65536 : page_size;
    uint64_t whole_size = page_size * sqlite_header_field(input->window.items, SQLITE_PAGE_COUNT_AT, 4);
    if (input_is_plain_file(input) && size % page_size == 0) {
        if (!database_peek(database, input->path))
            return error_set(error, "%s: cannot open: %s; check the path", input->path,
                             sqlite3_errmsg(database->handle));
    } else if (!open_copy(database, input, page_size, &size)) {
        return error_set(error, "%s: cannot make a copy in %s: %s; set TMPDIR to a folder with space",
                         input->path, temporary_folder(), strerror(errno));
    }
    database->cut = size < whole_size || input->broken;
    /* In a whole file, a broken schema is an error and not a reason to go without some tables. */
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, database->cut, NULL);
    if (sqlite3_exec(database->handle, "BEGIN; SELECT count(*) FROM sqlite_master", NULL, NULL, NULL) &&
        !(database->cut && database_has_table(database, "sqlite_master")))
        return error_set(error, "%s: the SQLite file is %s; copy or export it again", input->path,
                         database->cut ? "cut short before its first event" : "damaged");
    return true;
}

void database_close(Database *database) {
    sqlite3_close(database->handle);
}

static sqlite3_stmt *prepare(Database *database, char *sql) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL);
    free(sql);
    return statement;
}

bool database_has_table(Database *database, const char *table) {
    sqlite3_stmt *all = prepare(database, memory_format("SELECT * FROM %s", table));
    sqlite3_finalize(all);
    return all;
}

static bool has_column(sqlite3_stmt *all, const char *name, size_t length) {
    for (int i = 0; i < sqlite3_column_count(all); i++) {
        const char *column = sqlite3_column_name(all, i);
        if (column && strlen(column) == length && !strncasecmp(column, name, length))
            return true;
    }
    return false;
}

sqlite3_stmt *database_select(Database *database, const char *table, const char *columns,
                              const char *clause) {
    sqlite3_stmt *all = prepare(database, memory_format("SELECT * FROM %s", table));
    if (!all)
        return NULL;
    Buffer list = {0};
    for (size_t length; (length = strcspn(columns, " ")); columns += length + (columns[length] == ' '))
        buffer_printf(&list, "%s%s[%.*s]", list.count ? "," : "",
                      has_column(all, columns, length) ? "" : "NULL AS ", (int)length, columns);
    sqlite3_finalize(all);
    sqlite3_stmt *rows =
        prepare(database, memory_format("SELECT %s FROM %s %s", buffer_text(&list), table, clause));
    array_free(&list);
    return rows;
}

bool database_next_row(Database *database, sqlite3_stmt *rows) {
    int status = rows ? sqlite3_step(rows) : SQLITE_DONE;
    if (status != SQLITE_ROW) {
        database->broken_tables += status != SQLITE_DONE;
        sqlite3_finalize(rows);
    } else if (++database->rows_read % 16384 == 0) {
        progress_report("reading", database->rows_read, 0);
    }
    return status == SQLITE_ROW;
}
