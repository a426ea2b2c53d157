/* Tables whose pages we write ourselves, against the same rows put in by SQLite. */
#include "base/system.h"
#include "store/pages.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

enum { INTEGERS = 3, DIRECT_ROOT = 2 };

static char *path;
static uint64_t dice = 1;

static uint64_t roll(void) {
    dice = dice * 6364136223846793005U + 1442695040888963407U;
    return dice >> 32;
}

/* At and beside each power of two, where the stored size changes. */
static int64_t awkward_integer(void) {
    uint64_t size = ((uint64_t)1 << roll() % 64) + roll() % 3 - 1;
    return (int64_t)(roll() % 2 ? size : 0 - size);
}

static sqlite3 *open_and_run(const char *sql) {
    sqlite3 *database;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF", 0, 0, 0),
                     0);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    return database;
}

static void expect_answer(sqlite3 *database, const char *sql, const char *expected) {
    sqlite3_stmt *select;
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &select, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(select), SQLITE_ROW);
    assert_string_equal((const char *)sqlite3_column_text(select, 0), expected);
    sqlite3_finalize(select);
}

static void create_tables(void) {
    assert_int_equal(truncate(path, 0), 0);
    sqlite3_close(
        open_and_run("PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE;"
                     "CREATE TABLE direct (a INT, b INT, c INT, d BLOB, PRIMARY KEY (a)) WITHOUT ROWID;"
                     "CREATE TABLE plain (a INT, b INT, c INT, d BLOB, PRIMARY KEY (a)) WITHOUT ROWID"));
}

/* The same `count` rows each time, through the pages or else the statement. */
static void add_rows(PageWriter *pages, sqlite3_stmt *insert, int count, size_t shortest_blob,
                     size_t longest_blob) {
    char bytes[LONGEST_PAGE_BLOB];
    dice = (uint64_t)count;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)roll();
    for (int key = 0; key < count; key++) {
        int64_t row[INTEGERS] = {key - 200};
        for (int i = 1; i < INTEGERS; i++)
            row[i] = awkward_integer();
        Buffer blob = {.items = bytes, .count = shortest_blob + roll() % (longest_blob - shortest_blob + 1)};
        if (pages) {
            pages_add_row(pages, row, INTEGERS, &blob);
            continue;
        }
        sqlite3_clear_bindings(insert);
        for (int i = 0; i < INTEGERS; i++)
            if (row[i] != INT64_MIN)
                sqlite3_bind_int64(insert, i + 1, row[i]);
        sqlite3_bind_blob(insert, INTEGERS + 1, bytes, (int)blob.count, SQLITE_STATIC);
        assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
}

static int write_directly(int count, size_t shortest_blob, size_t longest_blob) {
    PageWriter *pages = pages_open(path, DIRECT_ROOT);
    add_rows(pages, NULL, count, shortest_blob, longest_blob);
    return pages_finish(pages);
}

/* SQLite goes on writing to the file, as it does in a profile. */
static sqlite3 *compare_with_inserts(int count, size_t shortest_blob, size_t longest_blob) {
    assert_int_equal(write_directly(count, shortest_blob, longest_blob), 0);
    sqlite3 *database = open_and_run("BEGIN");
    sqlite3_stmt *insert;
    sqlite3_prepare_v2(database, "INSERT INTO plain VALUES (?,?,?,?)", -1, &insert, NULL);
    add_rows(NULL, insert, count, shortest_blob, longest_blob);
    sqlite3_finalize(insert);
    assert_int_equal(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL), SQLITE_OK);
    char expected[32];
    snprintf(expected, sizeof expected, "%d", count);
    expect_answer(database, "SELECT count(*) FROM direct", expected);
    expect_answer(database,
                  "SELECT count(*) FROM plain p CROSS JOIN direct d USING (a)"
                  " WHERE p.b IS d.b AND p.c IS d.c AND p.d IS d.d",
                  expected);
    return database;
}

static void check_size(int count, size_t shortest_blob, size_t longest_blob) {
    create_tables();
    sqlite3 *database = compare_with_inserts(count, shortest_blob, longest_blob);
    expect_answer(database, "PRAGMA integrity_check", "ok");
    sqlite3_close(database);
}

/* Seven of these rows fill a page, so the tree gains a level at 8, 50 and 344 rows. */
static void every_size_up_to_four_levels(void **state) {
    (void)state;
    for (int count = 0; count < 420; count++)
        check_size(count, LONGEST_PAGE_BLOB, LONGEST_PAGE_BLOB);
}

static void rows_of_mixed_sizes(void **state) {
    (void)state;
    for (int count = 1; count < 40000; count += 1 + count / 2) {
        check_size(count, 0, 0);
        check_size(count, 0, 140);
    }
}

/* The file is sparse up to there. SQLite refuses to read a tree that uses that page. */
static void the_lock_page_is_passed_over(void **state) {
    (void)state;
    for (int pages_before = 0; pages_before < 3; pages_before++) {
        create_tables();
        assert_int_equal(truncate(path, (1 << 30) - pages_before * STORE_PAGE_SIZE), 0);
        sqlite3_close(compare_with_inserts(1000, 100, 140));
    }
}

static void a_failed_write_is_reported(void **state) {
    (void)state;
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t limit = 100; limit < 1000000; limit *= 3) {
        create_tables();
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, before.rlim_max});
        int failure = write_directly(2000, LONGEST_PAGE_BLOB, LONGEST_PAGE_BLOB);
        setrlimit(RLIMIT_FSIZE, &before);
        assert_int_equal(failure, EFBIG);
    }
    assert_int_equal(pages_finish(pages_open("", DIRECT_ROOT)), ENOENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_up_to_four_levels),
        cmocka_unit_test(rows_of_mixed_sizes),
        cmocka_unit_test(the_lock_page_is_passed_over),
        cmocka_unit_test(a_failed_write_is_reported),
    };
    path = memory_format("%s/dlperf-pages-XXXXXX", temporary_folder());
    close(mkstemp(path));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    free(path);
    return failures;
}
