#include "core/writer.h"

#include "core/collector.h"
#include "core/process_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_PROBES = 4 };

/* Writers are never freed. A thread that ends leaves its writer and chunk to the next, so mappings are
 * bounded by the most threads alive at once, and the list needs no lock. */
static Writer *_Atomic writers;
static _Atomic uint32_t writer_count;
static pthread_key_t thread_exit_key;

struct ThreadWriter {
    Writer *writer;
    volatile bool busy;
};

static _Thread_local ThreadWriter this_thread;

static void replace_chunk(Writer *writer, SpoolChunk *chunk) {
    SpoolChunk *old = __atomic_exchange_n(&writer->chunk, chunk, __ATOMIC_SEQ_CST);
    if (old) /* only now, so that a fork in between never finds a stale pointer */
        munmap(old, old->size);
    writer->capacity = chunk ? chunk->size : 0;
    writer->used = chunk ? sizeof *chunk : 0;
    writer->time_base = SPOOL_NEVER;
    memset(writer->texts, 0, sizeof writer->texts);
    memset(writer->hints, 0, sizeof writer->hints);
}

/* Chunks double in size, so a quiet thread costs one page and a busy one few system calls. */
static bool make_room(Writer *writer, size_t size) {
    if (writer->used + size <= writer->capacity)
        return true;
    size_t wanted = writer->capacity ? 2 * (size_t)writer->capacity : SPOOL_ALIGNMENT;
    while (wanted < sizeof(SpoolChunk) + size)
        wanted *= 2;
    wanted = wanted < SPOOL_LARGEST_CHUNK ? wanted : SPOOL_LARGEST_CHUNK;
    SpoolChunk *chunk = process_file_new_chunk(wanted, writer->number, writer->thread);
    if (chunk)
        replace_chunk(writer, chunk);
    else
        writer->capacity = 0; /* or a small pop could follow its lost push */
    return chunk;
}

static Writer *take_writer(void) {
    for (Writer *writer = writers; writer; writer = writer->next)
        if (!writer->taken && !atomic_exchange(&writer->taken, true))
            return writer;
    Writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->taken = true;
    writer->number = writer_count++;
    writer->next = writers;
    while (!atomic_compare_exchange_weak(&writers, &writer->next, writer))
        continue;
    return writer;
}

static Writer *adopt_writer(void) {
    Writer *writer = take_writer();
    if (!writer)
        return NULL;
    writer->thread = (uint32_t)syscall(SYS_gettid);
    writer->busy = &this_thread.busy;
    pthread_setspecific(thread_exit_key, writer);
    if (make_room(writer, sizeof(SpoolThread))) {
        SpoolThread *begin = writer_record(writer, SPOOL_THREAD_BEGIN, sizeof *begin, (Text){0});
        begin->thread = writer->thread;
    }
    return writer;
}

static void release_writer(void *owned) {
    SpoolMoment end = {.time = now_ns()};
    writer_append(SPOOL_THREAD_END, &end, sizeof end, NULL);
    this_thread.writer = NULL;
    ((Writer *)owned)->taken = false;
}

__attribute__((noinline)) static Writer *begin_slowly(size_t size) {
    int saved_errno = errno;
    if (!this_thread.writer)
        this_thread.writer = adopt_writer();
    Writer *writer = this_thread.writer;
    if (!writer || !make_room(writer, size)) {
        process_file_count_lost_event();
        this_thread.busy = false;
        writer = NULL;
    }
    errno = saved_errno;
    return writer;
}

ThreadWriter *writer_slot(void) {
    return THREAD_LOCAL_ADDRESS(this_thread);
}

Writer *writer_begin_in(ThreadWriter *thread, size_t size) {
    if (thread->busy) {
        process_file_count_lost_event();
        return NULL;
    }
    thread->busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    Writer *writer = thread->writer;
    return writer && writer->used + size <= writer->capacity ? writer : begin_slowly(size);
}

Writer *writer_begin(size_t size) {
    return writer_begin_in(writer_slot(), size);
}

static bool holds_text(const Writer *writer, SpoolText place, Text text) {
    const SpoolRecord *known = (const SpoolRecord *)((char *)writer->chunk + place);
    return known->name == text.length && text_matches(text, (const char *)(known + 1));
}

__attribute__((noinline)) static SpoolText find_or_add_text(Writer *writer, Text text) {
    SpoolText *slot = NULL;
    uint32_t hash = text_hash(text);
    for (uint32_t probe = 0; probe < TEXT_PROBES; probe++) {
        slot = &writer->texts[(hash + probe) % WRITER_TEXT_SLOTS];
        if (!*slot)
            break;
        if (holds_text(writer, *slot, text))
            return *slot;
    }
    *slot = writer->used;
    SpoolRecord *record = (SpoolRecord *)((char *)writer->chunk + writer->used);
    *record = (SpoolRecord){SPOOL_TEXT, (uint16_t)(writer_text_size(text) / 8), text.length};
    memcpy(record + 1, text.bytes, text.length);
    writer->used += (uint32_t)writer_text_size(text);
    return *slot;
}

/* Literals, and CUPTI's long kernel names, come from the same address each time. The text there may still
 * have changed, but checking that costs less than hashing it. */
static SpoolText *hint_for(Writer *writer, const char *name) {
    return &writer->hints[(uint32_t)text_mix(0, (uintptr_t)name) % WRITER_TEXT_SLOTS];
}

SpoolText writer_text(Writer *writer, Text text) {
    if (!text.length)
        return 0;
    SpoolText *hint = hint_for(writer, text.bytes);
    if (!*hint || !holds_text(writer, *hint, text))
        *hint = find_or_add_text(writer, text);
    return *hint;
}

/* Saves measuring the name too. */
static SpoolText hinted_text(Writer *writer, const char *name) {
    SpoolText hint = name ? *hint_for(writer, name) : 0;
    return hint && !strcmp((char *)writer->chunk + hint + sizeof(SpoolRecord), name) ? hint : 0;
}

void writer_append(SpoolKind kind, const void *record, size_t size, const char *name) {
    Writer *writer = writer_begin(size);
    if (!writer)
        return;
    SpoolText known = hinted_text(writer, name);
    if (name && !known) {
        Text text = text_of(name);
        writer_commit(writer);
        if (!(writer = writer_begin(size + writer_text_size(text))))
            return;
        known = writer_text(writer, text);
    }
    SpoolRecord *added = writer_record(writer, kind, size, (Text){0});
    added->name = known;
    memcpy(added + 1, (const SpoolRecord *)record + 1, size - sizeof *added);
    writer_commit(writer);
}

bool writers_start(void) {
    return !pthread_key_create(&thread_exit_key, release_writer);
}

void writers_forget(void) {
    for (Writer *writer = writers; writer; writer = writer->next) {
        replace_chunk(writer, NULL);
        writer->taken = false;
    }
    this_thread.writer = NULL;
    pthread_setspecific(thread_exit_key, NULL);
}
