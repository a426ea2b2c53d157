/* Preloaded into the program, it fails the Nth allocation or the Nth write, whichever thread makes it.
 *
 *   FAULT_KIND        "allocation" or "write"
 *   FAULT_FIRST       the first call that fails, from 1
 *   FAULT_LAST        the last one
 *   FAULT_COUNT_FILE  gets the number of calls at exit
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The kind that fails is named by its errno. */
enum { ALLOCATION = ENOMEM, WRITE = ENOSPC };

static int failing_kind;
static long first, last;
static atomic_long calls;
static _Thread_local volatile bool is_spared __attribute__((tls_model("initial-exec")));

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void arm(void) {
    const char *kind = getenv("FAULT_KIND");
    first = number_in("FAULT_FIRST");
    last = number_in("FAULT_LAST");
    failing_kind = kind && !strcmp(kind, "write") ? WRITE : ALLOCATION;
}

__attribute__((destructor)) static void tell_count(void) {
    failing_kind = 0;
    const char *path = getenv("FAULT_COUNT_FILE");
    FILE *file = path ? fopen(path, "we") : NULL;
    if (file) {
        fprintf(file, "%ld\n", calls);
        fclose(file);
    }
}

static bool fails(int kind) {
    long number = kind == failing_kind && !is_spared ? ++calls : 0;
    if (!number || number < first || number > last)
        return false;
    errno = kind;
    return true;
}

/* dlsym may itself allocate, and copes with being refused. */
static void *find_next(_Atomic(void *) *found, const char *name) {
    static _Thread_local volatile bool finding __attribute__((tls_model("initial-exec")));
    if (!*found && !finding) {
        finding = true;
        *found = dlsym(RTLD_NEXT, name);
        finding = false;
    }
    return *found;
}

#define FAILING(kind, failure, type, name, parameters, arguments) \
    type stand_in_##name parameters __asm__(#name); \
    type stand_in_##name parameters { \
        static _Atomic(void *) found; \
        __typeof__(&stand_in_##name) next = find_next(&found, #name); \
        return !next || fails(kind) ? (failure) : next arguments; \
    }

FAILING(ALLOCATION, NULL, void *, malloc, (size_t size), (size))
FAILING(ALLOCATION, NULL, void *, calloc, (size_t count, size_t size), (count, size))
FAILING(ALLOCATION, NULL, void *, realloc, (void *block, size_t size), (block, size))
FAILING(ALLOCATION, NULL, void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
#ifdef PROGRAM_IS_SANITIZED /* libc's version goes through realloc, and ASan's does not */
FAILING(ALLOCATION, NULL, void *, reallocarray, (void *block, size_t count, size_t size),
        (block, count, size))
#endif

FAILING(WRITE, -1, ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size))
FAILING(WRITE, -1, ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t at),
        (file, bytes, size, at))
FAILING(WRITE, -1, ssize_t, pwrite64, (int file, const void *bytes, size_t size, off64_t at),
        (file, bytes, size, at))
FAILING(WRITE, -1, int, ftruncate, (int file, off_t size), (file, size))
FAILING(WRITE, -1, int, ftruncate64, (int file, off64_t size), (file, size))
FAILING(WRITE, -1, int, fsync, (int file), (file))
FAILING(WRITE, -1, int, fdatasync, (int file), (file))
FAILING(WRITE, -1, int, rename, (const char *from, const char *to), (from, to))

/* ASan calls this as each thread starts, and aborts if it fails. */
int spare_getattr(pthread_t thread, pthread_attr_t *attributes) __asm__("pthread_getattr_np");
int spare_getattr(pthread_t thread, pthread_attr_t *attributes) {
    static _Atomic(void *) found;
    is_spared = true;
    __typeof__(&pthread_getattr_np) next = find_next(&found, "pthread_getattr_np");
    int result = next ? next(thread, attributes) : ENOMEM;
    is_spared = false;
    return result;
}
