#include "import/spool_file.h"

#include "base/progress.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORD = 8 };

static const size_t record_sizes[SPOOL_KIND_COUNT] = {
    [SPOOL_TEXT] = sizeof(SpoolRecord),          [SPOOL_THREAD_BEGIN] = sizeof(SpoolThread),
    [SPOOL_THREAD_END] = sizeof(SpoolMoment),    [SPOOL_THREAD_NAME] = sizeof(SpoolThread),
    [SPOOL_PUSH] = sizeof(SpoolAnnotation),      [SPOOL_POP] = sizeof(SpoolMoment),
    [SPOOL_STRAY_POP] = sizeof(SpoolMoment),     [SPOOL_RANGE_START] = sizeof(SpoolAnnotation),
    [SPOOL_RANGE_END] = sizeof(SpoolAnnotation), [SPOOL_MARK] = sizeof(SpoolAnnotation),
    [SPOOL_CLOCK_PAIR] = sizeof(SpoolClockPair), [SPOOL_DEVICE] = sizeof(SpoolDevice),
    [SPOOL_RUNTIME_CALL] = sizeof(SpoolCall),    [SPOOL_DRIVER_CALL] = sizeof(SpoolCall),
    [SPOOL_OVERHEAD] = sizeof(SpoolCall),        [SPOOL_KERNEL] = sizeof(SpoolKernel),
    [SPOOL_COPY] = sizeof(SpoolTransfer),        [SPOOL_MEMSET] = sizeof(SpoolTransfer),
    [SPOOL_GRAPH_NODE] = sizeof(SpoolGraphNode), [SPOOL_CAPTURED_RANGE] = sizeof(SpoolGraphNode),
    [SPOOL_ALLOCATION] = sizeof(SpoolMemory),    [SPOOL_RELEASE] = sizeof(SpoolMemory),
    [SPOOL_WAIT] = sizeof(SpoolOperation),       [SPOOL_EARLIER_PUSH] = sizeof(SpoolAnnotation),
    [SPOOL_NOTE] = sizeof(SpoolMoment),          [SPOOL_NODE_FILE] = sizeof(SpoolMoment),
    [SPOOL_PAUSE] = sizeof(SpoolMoment),         [SPOOL_RESUME] = sizeof(SpoolMoment),
    [SPOOL_SHORT_PUSH] = sizeof(SpoolShortPush), [SPOOL_SHORT_POP] = sizeof(SpoolRecord),
};

bool spool_file_open(SpoolFile *file, const char *path) {
    *file = (SpoolFile){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file->descriptor < 0)
        return false;
    struct stat status;
    file->size = fstat(file->descriptor, &status) ? 0 : (uint64_t)status.st_size;
    file->most_words = MIN(file->size, SPOOL_LARGEST_CHUNK) / WORD + 1;
    file->words = memory_resize(NULL, file->most_words, WORD);
    file->has_text = memory_resize(NULL, file->most_words, 1);
    spool_file_rewind(file);
    return true;
}

void spool_file_rewind(SpoolFile *file) {
    file->next_offset = SPOOL_ALIGNMENT;
    file->damaged_parts = 0;
}

/* A process that is killed while it begins a chunk leaves no magic and no records. */
static bool was_never_begun(const SpoolChunk *chunk) {
    static const char none[sizeof chunk->magic];
    return !memcmp(chunk->magic, none, sizeof none) && chunk->committed <= sizeof *chunk;
}

static bool is_chunk(const SpoolChunk *chunk) {
    return !memcmp(chunk->magic, SPOOL_CHUNK_MAGIC, sizeof chunk->magic) &&
           chunk->size % SPOOL_ALIGNMENT == 0 && chunk->size <= SPOOL_LARGEST_CHUNK &&
           chunk->committed <= chunk->size && chunk->committed >= sizeof *chunk &&
           chunk->committed % WORD == 0;
}

bool spool_file_next_chunk(SpoolFile *file) {
    SpoolChunk *chunk = &file->chunk;
    for (bool in_damage = false; file->next_offset < file->size; file->next_offset += SPOOL_ALIGNMENT) {
        bool whole = pread(file->descriptor, chunk, sizeof *chunk, (off_t)file->next_offset) == sizeof *chunk;
        if (!whole || !is_chunk(chunk)) {
            bool damaged = !whole || !was_never_begun(chunk);
            file->damaged_parts += damaged && !in_damage;
            in_damage |= damaged;
            continue;
        }
        ssize_t received = pread(file->descriptor, file->words,
                                 MIN(chunk->committed, file->most_words * WORD), (off_t)file->next_offset);
        if (received < (ssize_t)chunk->committed) {
            file->damaged_parts++;
            chunk->committed = (uint32_t)MAX(received, 0) / WORD * WORD;
        }
        memset(file->has_text, false, chunk->committed / WORD);
        file->position = sizeof *chunk;
        file->last_push = NULL;
        file->next_offset += chunk->size;
        progress_report("reading", MIN(file->next_offset, file->size), file->size);
        return true;
    }
    return false;
}

static bool is_whole(const SpoolFile *file, const SpoolRecord *record) {
    size_t size = (size_t)record->words * WORD;
    if (!record->kind || !size || size > file->chunk.committed - file->position)
        return false;
    if (record->kind == SPOOL_TEXT)
        return record->name < size - sizeof *record && !((const char *)(record + 1))[record->name];
    if ((record->kind == SPOOL_SHORT_PUSH || record->kind == SPOOL_SHORT_POP) && !file->last_push)
        return false;
    return record->kind >= SPOOL_KIND_COUNT || size >= record_sizes[record->kind];
}

/* The base may be damaged, and then the sum is as implausible as it is. */
static int64_t time_after_last_push(const SpoolFile *file, uint32_t offset_ns) {
    return MIN(file->last_push->time, INT64_MAX - UINT32_MAX) + offset_ns;
}

static const SpoolRecord *in_long_form(SpoolFile *file, const SpoolRecord *record) {
    if (record->kind == SPOOL_PUSH) {
        file->last_push = (const SpoolAnnotation *)record;
    } else if (record->kind == SPOOL_SHORT_PUSH) {
        const SpoolShortPush *push = (const SpoolShortPush *)record;
        file->long_push = (SpoolAnnotation){{SPOOL_PUSH, sizeof file->long_push / WORD, record->name},
                                            time_after_last_push(file, push->offset_ns),
                                            .range = push->range};
        return &file->long_push.record;
    } else if (record->kind == SPOOL_SHORT_POP) {
        file->long_pop = (SpoolMoment){{SPOOL_POP, sizeof file->long_pop / WORD, 0},
                                       time_after_last_push(file, record->name)};
        return &file->long_pop.record;
    }
    return record;
}

const SpoolRecord *spool_file_next_record(SpoolFile *file) {
    while (file->position < file->chunk.committed) {
        const SpoolRecord *record = (const SpoolRecord *)&file->words[file->position / WORD];
        if (!is_whole(file, record)) {
            file->damaged_parts++;
            file->position = file->chunk.committed;
            break;
        }
        file->has_text[file->position / WORD] = record->kind == SPOOL_TEXT;
        file->position += record->words * WORD;
        if (record->kind != SPOOL_TEXT && record->kind < SPOOL_KIND_COUNT)
            return in_long_form(file, record);
    }
    return NULL;
}

const char *spool_file_text(const SpoolFile *file, SpoolText text) {
    if (!text)
        return "";
    bool known = text % WORD == 0 && text < file->position && file->has_text[text / WORD];
    return known ? (const char *)file->words + text + sizeof(SpoolRecord) : NULL;
}

void spool_file_close(SpoolFile *file) {
    close(file->descriptor);
    free(file->words);
    free(file->has_text);
}
