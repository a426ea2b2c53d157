/* Shared by chrome.c, which writes the events, and chrome_header.c, which says whose they are. */
#pragma once

#include "base/buffer.h"
#include "trace/trace.h"

/* A viewer's thread. Viewers drop events that overlap without nesting, so a track may need several. */
typedef struct {
    uint32_t track;
    bool is_overflow;
    int64_t pid, tid;
} ExportRow;

typedef struct {
    const Trace *trace;
    Buffer out;
    ARRAY(ExportRow) rows;
    TimeArray process_pids, device_pids, counter_pids;
} ChromeWriter;

/* Gives each process, device and counter a pid, and each row a pid and tid. Real ids are kept where they are
 * distinct and fit in 31 bits. */
void chrome_number_rows(ChromeWriter *writer);
/* The top-level members, the start of `traceEvents`, and its metadata events. */
void chrome_append_header(ChromeWriter *writer);
/* Members of an object that already has one. */
void chrome_append_text(ChromeWriter *writer, const char *key, const char *text);
void chrome_append_number(ChromeWriter *writer, const char *key, int64_t number);
void chrome_append_detail(ChromeWriter *writer, uint32_t id);
