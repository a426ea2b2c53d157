#include "record/sampling/sample_log.h"

#include "dlperf/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PENDING_BYTES = 1 << 18, MOST_RECENT_FRAMES = 1 << 18, LONGEST_TEXT = 4096 };

bool sample_log_open(SampleLog *log, const char *folder, int64_t most_bytes) {
    char *path = memory_format("%s/" SPOOL_SAMPLE_FILE, folder);
    *log = (SampleLog){.header.magic = SPOOL_SAMPLE_MAGIC,
                       .file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                       .size = sizeof log->header,
                       .most_bytes = most_bytes};
    free(path);
    return log->file >= 0;
}

void sample_log_flush(SampleLog *log) {
    for (size_t done = 0; done < log->pending.count && !log->header.stop_errno;) {
        ssize_t written = pwrite(log->file, log->pending.items + done, log->pending.count - done, log->size);
        if (written <= 0)
            log->header.stop_errno = written ? errno : ENOSPC;
        done += (size_t)MAX(written, 0);
        log->size += MAX(written, 0);
    }
    log->pending.count = 0;
    if (log->most_bytes && log->size >= log->most_bytes && !log->header.stop_errno)
        log->header.stop_errno = SPOOL_AT_SIZE_LIMIT;
    if (pwrite(log->file, &log->header, sizeof log->header, 0) < 0)
        log->header.stop_errno = errno;
}

void sample_log_close(SampleLog *log) {
    sample_log_flush(log);
    close(log->file);
    array_free(&log->pending);
    pool_free(&log->codes);
    pool_free(&log->recent_frames);
}

static void add_entry(SampleLog *log, SpoolEntry entry, const char *text, size_t length) {
    entry.text_length = (uint16_t)length;
    buffer_append(&log->pending, &entry, sizeof entry);
    if (length)
        buffer_append(&log->pending, text, length);
    if (log->pending.count >= MOST_PENDING_BYTES)
        sample_log_flush(log);
}

void sample_log_add(SampleLog *log, SpoolEntry entry, const char *text) {
    add_entry(log, entry, text, text ? strnlen(text, LONGEST_TEXT) : 0);
}

uint32_t sample_log_code(SampleLog *log, FunctionKind kind, const char *first, const char *second) {
    Buffer key = {0};
    array_push(&key, (char)kind);
    buffer_append(&key, first, strnlen(first, LONGEST_TEXT));
    array_push(&key, '\0');
    buffer_append(&key, second, strnlen(second, LONGEST_TEXT));
    uint32_t known = pool_count(&log->codes), id = pool_intern(&log->codes, key.items, key.count);
    if (id == known)
        add_entry(log, (SpoolEntry){.kind = ENTRY_CODE, .variety = kind}, key.items + 1, key.count - 1);
    array_free(&key);
    return id;
}

uint32_t sample_log_frame(SampleLog *log, uint32_t caller, uint32_t code, int64_t position) {
    /* A frame that was forgotten is written again, and import finds that the two are one. */
    if (pool_count(&log->recent_frames) >= MOST_RECENT_FRAMES) {
        log->forgotten_frames += pool_count(&log->recent_frames);
        pool_free(&log->recent_frames);
    }
    const int64_t key[] = {(int64_t)((uint64_t)caller << 32 | code), position};
    uint32_t known = pool_count(&log->recent_frames), id = pool_intern(&log->recent_frames, key, sizeof key);
    if (id == known)
        add_entry(log, (SpoolEntry){.kind = ENTRY_FRAME, .caller = caller, .code = code, .value = position},
                  NULL, 0);
    return log->forgotten_frames + id;
}
