/* Fills an empty WITHOUT ROWID table from presorted rows by writing its B-tree's pages, which is several
 * times as quick as INSERT. The layout is SQLite's published and frozen one:
 * https://sqlite.org/fileformat2.html The table must have no index, and the database no auto-vacuum and no
 * open connection. */
#pragma once

#include "base/buffer.h"

enum { STORE_PAGE_SIZE = 4096, MOST_PAGE_COLUMNS = 16, LONGEST_PAGE_BLOB = 512 };

typedef struct PageWriter PageWriter;

/* `root` is the table's root page. Failures are kept for pages_finish. */
PageWriter *pages_open(const char *path, uint32_t root);
/* A row is integers, of which INT64_MIN is NULL, and then a blob. The key's columns come first, and rows come
 * in its order. False once writing has failed. */
bool pages_add_row(PageWriter *pages, const int64_t *integers, int count, const Buffer *blob);
/* Frees the writer. Returns 0, or the errno of the first failure. */
int pages_finish(PageWriter *pages);
