#include "core/process_file.h"

#include "core/collector.h"
#include "core/run_file.h"
#include "core/window.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static char folder[PATH_MAX - 64], file_path[PATH_MAX];
static pthread_mutex_t creation_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool creation_tried;
static SpoolProcess *_Atomic process;
static _Atomic uint64_t file_size;

bool process_file_set_folder(const char *path) {
    return path && path[0] == '/' && snprintf(folder, sizeof folder, "%s", path) < (int)sizeof folder;
}

static size_t whole_pages(size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page * page;
}

/* Blocks are claimed before they are mapped: a store into a hole on a full disk would raise SIGBUS. */
static int reserve(int descriptor, uint64_t offset, size_t size) {
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + size > limit.rlim_cur)
        return EFBIG; /* the attempt would raise SIGXFSZ */
    int failure;
    while ((failure = posix_fallocate(descriptor, (off_t)offset, (off_t)size)) == EINTR)
        continue;
    return failure;
}

/* Only for speed. A write gives the page cache one large folio, which halves the cost of mapping on ext4 in
 * recent kernels. Larger ones than these often straddle two page tables, and then cost more than they save.
 */
static void prefill(int descriptor, uint64_t offset, size_t size) {
    static char zeros[1 << 16];
    for (size_t done = 0; done + sizeof zeros <= size; done += sizeof zeros)
        if (pwrite(descriptor, zeros, sizeof zeros, (off_t)(offset + done)) < 0)
            return;
}

/* Grows the file and maps the new part. NULL, with errno set, on failure. */
static void *map_more(size_t size, int open_flags) {
    if (!run_file_claim(size)) {
        errno = SPOOL_AT_SIZE_LIMIT;
        return NULL;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    uint64_t offset = atomic_fetch_add(&file_size, size);
    int descriptor = open(file_path, O_RDWR | O_CLOEXEC | open_flags, 0600);
    int failure = descriptor < 0 ? errno : reserve(descriptor, offset, size);
    void *mapping = NULL;
    if (!failure) {
        if (!run_file()->plan.sampled) /* or its writes would pass for the workload's own */
            prefill(descriptor, offset, size);
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);
        failure = mapping == MAP_FAILED ? errno : 0;
    }
    if (descriptor >= 0)
        close(descriptor);
    pthread_setcancelstate(cancel_state, NULL);
    errno = failure;
    return failure ? NULL : mapping;
}

/* The last store to a header, so that a reader, or a kill, finds it whole or plainly unused. */
static void stamp(void *magic, const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof word);
    __atomic_store_n((uint64_t *)magic, word, __ATOMIC_RELEASE);
}

/* The first of the variables that holds a rank. */
static int32_t rank_from(const char *const *variables) {
    for (; *variables; variables++) {
        const char *text = getenv(*variables);
        char *end;
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT32_MAX && end != text && !*end)
            return (int32_t)rank;
    }
    return SPOOL_NO_RANK;
}

static SpoolProcess *create(void) {
    static const char *const ranks[] = {SPOOL_RANK_VARIABLES, NULL};
    SpoolHeader header = {.version = SPOOL_VERSION, .pid = (uint32_t)getpid()};
    header.start_ns = now_ns();
    header.wall_ns = read_clock(CLOCK_REALTIME);
    gethostname(header.host, sizeof header.host - 1);

    /* exec keeps the pid, so the time is part of the name. */
    snprintf(file_path, sizeof file_path, "%s/%" PRIu32 "-%" PRId64 SPOOL_PROCESS_SUFFIX, folder, header.pid,
             header.start_ns);
    SpoolProcess *created = map_more(whole_pages(sizeof *created), O_CREAT | O_EXCL);
    if (!created)
        return NULL;
    created->rank = rank_from(ranks);
    snprintf(created->name, sizeof created->name, "%s", program_invocation_short_name);
    created->window_start = created->window_end = SPOOL_NEVER;
    window_note_in(created);
    created->header = header;
    stamp(created->header.magic, SPOOL_PROCESS_MAGIC);
    return created;
}

SpoolProcess *process_file_header(void) {
    if (!creation_tried) {
        int saved_errno = errno;
        pthread_mutex_lock(&creation_lock);
        if (!creation_tried)
            process = create();
        creation_tried = true;
        pthread_mutex_unlock(&creation_lock);
        errno = saved_errno;
    }
    return process;
}

SpoolChunk *process_file_new_chunk(size_t size, uint32_t writer, uint32_t thread) {
    SpoolProcess *header = process_file_header();
    if (!header || __atomic_load_n(&header->stop_errno, __ATOMIC_RELAXED))
        return NULL;
    size = whole_pages(size);
    SpoolChunk *chunk = map_more(size, 0);
    if (!chunk) {
        __atomic_store_n(&header->stop_errno, errno, __ATOMIC_RELAXED);
        return NULL;
    }
#ifdef MADV_POPULATE_WRITE
    madvise(chunk, size, MADV_POPULATE_WRITE); /* cheaper than a fault per page */
#endif
    *chunk =
        (SpoolChunk){.size = (uint32_t)size, .committed = sizeof *chunk, .writer = writer, .thread = thread};
    stamp(chunk->magic, SPOOL_CHUNK_MAGIC);
    return chunk;
}

__attribute__((noinline)) void process_file_count_lost_event(void) {
    SpoolProcess *header = process;
    if (header)
        __atomic_fetch_add(&header->lost_events, 1, __ATOMIC_RELAXED);
}

void process_file_forget(void) {
    SpoolProcess *inherited = atomic_exchange(&process, NULL);
    if (inherited)
        munmap(inherited, whole_pages(sizeof *inherited));
    pthread_mutex_init(&creation_lock, NULL);
    creation_tried = false;
    file_size = 0;
}

/* Runs after the atexit handlers, and so after the last flush. Mappings stay, as other threads may go on. */
__attribute__((destructor)) static void note_exit(void) {
    SpoolProcess *header = process;
    if (header && header->header.pid == (uint32_t)getpid())
        header->header.end_ns = now_ns();
}
