#include "base/sqlite_open.h"

#include "base/memory.h"

#include <pthread.h>

static sqlite3_mem_methods usual;

static void *allocate(int size) {
    void *block = usual.xMalloc(size);
    if (!block)
        memory_exhausted();
    return block;
}

static void *reallocate(void *block, int size) {
    block = usual.xRealloc(block, size);
    if (!block)
        memory_exhausted();
    return block;
}

static void configure(void) {
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual) != SQLITE_OK)
        return;
    sqlite3_mem_methods checked = usual;
    checked.xMalloc = allocate;
    checked.xRealloc = reallocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &checked);
}

int sqlite_open(const char *name, int flags, sqlite3 **database) {
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure);
    return sqlite3_open_v2(name, database, flags | SQLITE_OPEN_NOMUTEX, NULL);
}
