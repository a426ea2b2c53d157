#pragma once

#include <sqlite3.h>

/* sqlite3_open_v2 for one thread at a time. Running out of memory inside SQLite is then as fatal as anywhere
 * else, so no caller can mistake it for a missing table, an empty text or a damaged file. */
int sqlite_open(const char *name, int flags, sqlite3 **database);
