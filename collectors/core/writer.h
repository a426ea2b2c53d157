/* Appends records to the calling thread's chunk, with no lock, allocation or system call until it fills.
 *
 *     Writer *writer = writer_begin(sizeof(SpoolMoment) + writer_text_size(name));
 *     if (writer) {
 *         SpoolMoment *moment = writer_record(writer, kind, sizeof *moment, name);
 *         moment->time = now_ns();
 *         writer_commit(writer);
 *     }
 */
#pragma once

#include "core/text.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { WRITER_TEXT_SLOTS = 2048 };

typedef struct Writer {
    SpoolChunk *chunk;
    uint32_t used, capacity;
    uint32_t number, thread;
    int64_t time_base;   /* of short records; SPOOL_NEVER until the chunk has one */
    volatile bool *busy; /* its thread's guard against re-entry */
    atomic_bool taken;
    struct Writer *next;
    SpoolText texts[WRITER_TEXT_SLOTS]; /* a cache, by hash, of the texts already in the chunk */
    SpoolText hints[WRITER_TEXT_SLOTS]; /* and one by the address that a name came from */
} Writer;

/* Makes room for `size` bytes of records and texts in one chunk. NULL if the event is lost: collection has
 * stopped, or a signal handler or allocator hook has interrupted another event. */
Writer *writer_begin(size_t size);
/* The same in two steps. Next to another thread-local lookup, the first costs nothing. */
typedef struct ThreadWriter ThreadWriter;
ThreadWriter *writer_slot(void);
Writer *writer_begin_in(ThreadWriter *thread, size_t size);

SpoolText writer_text(Writer *writer, Text text);
/* Appends a record that is complete apart from its SpoolRecord, with which it must begin. */
void writer_append(SpoolKind kind, const void *record, size_t size, const char *name);

static inline size_t writer_text_size(Text text) {
    return sizeof(SpoolRecord) + (text.length + 8) / 8 * 8;
}

/* The new record is zero after its SpoolRecord. */
static inline void *writer_record(Writer *writer, SpoolKind kind, size_t size, Text name) {
    SpoolText text = name.length ? writer_text(writer, name) : 0;
    SpoolRecord *record = (SpoolRecord *)((char *)writer->chunk + writer->used);
    *record = (SpoolRecord){(uint16_t)kind, (uint16_t)(size / 8), text};
    writer->used += (uint32_t)size;
    return record;
}

/* From here on the records outlive the process, however it ends. */
static inline void writer_commit(Writer *writer) {
    __atomic_store_n(&writer->chunk->committed, writer->used, __ATOMIC_RELEASE);
    atomic_signal_fence(memory_order_seq_cst);
    *writer->busy = false;
}

bool writers_start(void);
/* For a forked child: drops the parent's chunks. */
void writers_forget(void);
