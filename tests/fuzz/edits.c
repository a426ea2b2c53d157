/* An edit is a kind, a width or table, two bytes of place, and a number. */
#include "fuzz.h"

#include <string.h>

enum { SET_BYTES, ADD, COPY, CUT_OR_SET, BYTE_KINDS };
enum { PLACE_AT = 2, NUMBER_AT = 4, BYTE_EDIT_ONE_IN = 4, CUT_ONE_IN = 8 };

static size_t place_of(const uint8_t *edit) {
    return (size_t)edit[PLACE_AT] << 8 | edit[PLACE_AT + 1];
}

/* Of any magnitude, and often at or beside a power of two. */
static int64_t number_of(const uint8_t *edit) {
    uint64_t bits;
    memcpy(&bits, edit + NUMBER_AT, sizeof bits);
    unsigned shift = bits % 64, style = bits / 64 % 4;
    return style == 0   ? (int64_t)(bits >> 8 & 15) - 2
           : style == 1 ? (int64_t)((UINT64_C(1) << shift) - (bits >> 8 & 1))
                        : (int64_t)bits >> shift;
}

void edit_bytes(Buffer *file, const IdArray *spread, const uint8_t edit[EDIT_SIZE]) {
    size_t width = (size_t)1 << edit[1] % 4;
    size_t at = spread ? spread->items[place_of(edit) % spread->count] : place_of(edit) % MAX(file->count, 1);
    at -= spread ? 0 : at % width;
    if (at + width > file->count)
        return;
    uint64_t number = (uint64_t)number_of(edit), old = 0;
    unsigned kind = edit[0] / BYTE_EDIT_ONE_IN % BYTE_KINDS;
    if (kind == CUT_OR_SET && edit[1] / 4 % CUT_ONE_IN == 0) {
        file->count = at;
    } else if (kind == COPY) {
        size_t from = ((size_t)edit[NUMBER_AT] << 8 | edit[NUMBER_AT + 1]) * width % file->count;
        memmove(file->items + at, file->items + from, MIN(edit[1] / 4 * width, file->count - MAX(at, from)));
    } else {
        memcpy(&old, file->items + at, kind == ADD ? width : 0);
        number += old;
        memcpy(file->items + at, &number, width);
    }
}

static void add_change(Victim *victim, char *sql) {
    sqlite3_stmt *change;
    fuzz_require(!sqlite3_prepare_v2(victim->database, sql, -1, &change, NULL), sql);
    array_push(&victim->changes, change);
    free(sql);
}

/* For every column, a change to one of the rows, or to all that share its value. For every table, a
 * deletion. Not every table has a rowid, so rows are found by value. */
static void prepare_changes(Victim *victim) {
    sqlite3_stmt *columns;
    sqlite3_prepare_v2(victim->database,
                       "SELECT t.name, c.name, c.cid FROM sqlite_master t, pragma_table_info(t.name) c "
                       "WHERE t.type = 'table' ORDER BY 1, 3",
                       -1, &columns, NULL);
    while (sqlite3_step(columns) == SQLITE_ROW) {
        const unsigned char *table = sqlite3_column_text(columns, 0),
                            *column = sqlite3_column_text(columns, 1);
        char *where = memory_format("WHERE [%s] IS (SELECT [%s] FROM [%s] LIMIT 1 OFFSET ?2 %% "
                                    "(SELECT max(count(*), 1) FROM [%s]))",
                                    column, column, table, table);
        add_change(victim, memory_format("UPDATE OR IGNORE [%s] SET [%s] = ?1 %s", table, column, where));
        if (!sqlite3_column_int(columns, 2))
            add_change(victim, memory_format("DELETE FROM [%s] %s", table, where));
        free(where);
    }
    sqlite3_finalize(columns);
}

void victim_init(Victim *victim, Buffer content) {
    *victim = (Victim){0};
    for (uint32_t at = 0; at < content.count; at++)
        if (content.items[at])
            array_push(&victim->used_bytes, at);
    unsigned char *copy = sqlite3_malloc64(content.count);
    memcpy(copy, content.items, content.count);
    sqlite3_open(":memory:", &victim->database);
    sqlite3_deserialize(victim->database, "main", copy, (int64_t)content.count, (int64_t)content.count,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    array_free(&content);
    prepare_changes(victim);
}

static bool edits_bytes(const uint8_t *edit) {
    return edit[0] % BYTE_EDIT_ONE_IN == 0;
}

static void edit_cell(Victim *victim, const uint8_t *edit) {
    enum { AS_NULL, AS_BLOB, AS_TEXT, VALUE_KINDS = 12 };
    sqlite3_stmt *change = victim->changes.items[place_of(edit) % victim->changes.count];
    const char *bytes = (const char *)edit + NUMBER_AT;
    unsigned kind = edit[0] / BYTE_EDIT_ONE_IN % VALUE_KINDS;
    if (kind == AS_NULL)
        sqlite3_bind_null(change, 1);
    else if (kind == AS_BLOB)
        sqlite3_bind_blob(change, 1, bytes, EDIT_SIZE - NUMBER_AT, SQLITE_STATIC);
    else if (kind == AS_TEXT)
        sqlite3_bind_text(change, 1, bytes, edit[1] % (EDIT_SIZE - NUMBER_AT), SQLITE_STATIC);
    else
        sqlite3_bind_int64(change, 1, number_of(edit));
    sqlite3_bind_int(change, 2, edit[1]);
    sqlite3_step(change);
    sqlite3_reset(change);
}

void victim_write(Victim *victim, const uint8_t *edits, size_t size, const char *path) {
    static Buffer file;
    sqlite3_exec(victim->database, "BEGIN", NULL, NULL, NULL);
    for (size_t at = 0; at + EDIT_SIZE <= size; at += EDIT_SIZE)
        if (!edits_bytes(edits + at))
            edit_cell(victim, edits + at);
    sqlite3_db_cacheflush(victim->database);
    sqlite3_int64 length;
    const unsigned char *bytes =
        sqlite3_serialize(victim->database, "main", &length, SQLITE_SERIALIZE_NOCOPY);
    file.count = 0;
    buffer_append(&file, bytes, (size_t)length);
    sqlite3_exec(victim->database, "ROLLBACK", NULL, NULL, NULL);
    for (size_t at = 0; at + EDIT_SIZE <= size; at += EDIT_SIZE)
        if (edits_bytes(edits + at))
            edit_bytes(&file, &victim->used_bytes, edits + at);
    fuzz_write_file(path, file.items, file.count);
}
