/* The CUDA calls, library calls, NVTX ranges and overhead of an Nsight Systems export. */
#include "base/text.h"
#include "import/nsight.h"

#include <string.h>

#define CALL_COLUMNS "start end globalTid nameId"
enum { THREAD = 2, NAME };

/* From the export's ENUM_NSYS_EVENT_CLASS and ENUM_NSYS_EVENT_TYPE. */
enum { DRIVER_CALL = 1, CALL_BACKTRACE = 67 };
enum { NVTX_MARK = 34, NVTX_PUSH = 35, NVTX_START = 37, NVTX_PUSH_POP = 59, NVTX_START_END = 60 };
enum { NVTXT_MARK = 65, NVTXT_PUSH_POP = 70, NVTXT_START_END = 71 };

static bool read_call(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    if (!nsight_read_times(nsight, row, event))
        return false;
    event->track = nsight_thread(nsight, column_integer(row, THREAD, 0));
    event->name = nsight_string(nsight, column_integer(row, NAME, UNKNOWN), NAME_OF_CALL);
    return true;
}

/* These get the domain that the library's own NVTX ranges have, which makes them layers. */
static void read_library_calls(Nsight *nsight, const char *table, const char *domain) {
    sqlite3_stmt *row = database_select(&nsight->database, table, CALL_COLUMNS, "");
    for (uint32_t detail = 0; database_next_row(&nsight->database, row);) {
        if (!detail)
            detail = trace_detail(nsight->trace, &(Detail){.domain = trace_string(nsight->trace, domain)});
        Event event = {.kind = EVENT_RANGE, .detail = detail};
        if (read_call(nsight, row, &event))
            nsight_add(nsight, event);
    }
}

void nsight_read_calls(Nsight *nsight) {
    sqlite3_stmt *row = database_select(&nsight->database, "CUPTI_ACTIVITY_KIND_RUNTIME",
                                        CALL_COLUMNS " correlationId eventClass", "");
    while (database_next_row(&nsight->database, row)) {
        int64_t class = column_integer(row, NAME + 2, 0);
        Event event = {.kind = class == DRIVER_CALL ? EVENT_DRIVER : EVENT_RUNTIME};
        nsight_correlate(&event, column_integer(row, NAME + 1, 0));
        /* A call whose stack was taken has a second row. */
        if (class != CALL_BACKTRACE && read_call(nsight, row, &event))
            nsight_add(nsight, event);
    }
    read_library_calls(nsight, "CUDNN_EVENTS", "cuDNN");
    read_library_calls(nsight, "CUBLAS_EVENTS", "cuBLAS");
}

/* Nsight's own start-up and shutdown are no part of the program's run. */
void nsight_read_overhead(Nsight *nsight) {
    static const char *const tables[] = {"PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD"};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        sqlite3_stmt *row = database_select(&nsight->database, tables[i], CALL_COLUMNS, "");
        while (database_next_row(&nsight->database, row)) {
            Event event = {.kind = EVENT_OVERHEAD};
            if (read_call(nsight, row, &event) && event.start >= nsight->first && event.end <= nsight->last)
                nsight_add(nsight, event);
        }
    }
}

#define NVTX_COLUMNS "start end globalTid textId text domainId eventType endGlobalTid"
enum { TEXT = NAME + 1, DOMAIN, TYPE, END_THREAD };

static StringId nvtx_text(Nsight *nsight, sqlite3_stmt *row) {
    const char *text = column_text(row, TEXT);
    StringId name = *text ? trace_string(nsight->trace, text)
                          : nsight_string(nsight, column_integer(row, NAME, UNKNOWN), NAME_AS_IS);
    return name ? name : trace_string(nsight->trace, "(unnamed)");
}

/* Where `counter` and its digits begin, if they end the first `length` bytes of the text. */
static const char *final_counter(const char *text, size_t length, const char *counter) {
    const char *comma = memrchr(text, ',', length), *digits = comma ? text_after(comma, counter) : NULL;
    return digits && digits + strspn(digits, "0123456789") == text + length ? comma : NULL;
}

/* PyTorch's "aten::mm, seq = 7, op_id = 9" would make a string of every range, which costs more than all the
 * rest of reading. The analysis understands every form; this takes the common ones before they are kept. */
static void name_range(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    const char *text = column_text(row, TEXT), *end = final_counter(text, strlen(text), ", op_id = ");
    if (!end || end == text) {
        event->name = nvtx_text(nsight, row);
        return;
    }
    const char *sequence =
        text_after(text, "aten::") ? final_counter(text, (size_t)(end - text), ", seq = ") : NULL;
    if (sequence)
        event_set_sequence(event, strtoll(sequence + strlen(", seq = "), NULL, 10), 0);
    event->name = trace_intern(nsight->trace, text, (size_t)((sequence ? sequence : end) - text));
}

/* Each process numbers its own domains. */
static uint32_t *domain_detail(Nsight *nsight, sqlite3_stmt *row, int64_t domain) {
    return memo_slot(&nsight->domains, nsight_process(nsight, column_integer(row, THREAD, 0)), domain);
}

static void read_domains(Nsight *nsight) {
    sqlite3_stmt *row = database_select(&nsight->database, "NVTX_EVENTS", NVTX_COLUMNS,
                                        "WHERE eventType = 75 /* a domain's creation */");
    while (database_next_row(&nsight->database, row))
        *domain_detail(nsight, row, column_integer(row, DOMAIN, 0)) =
            trace_detail(nsight->trace, &(Detail){.domain = nvtx_text(nsight, row)});
}

static bool read_nvtx_row(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    int64_t type = column_integer(row, TYPE, NVTX_PUSH_POP), end = column_integer(row, 1, UNKNOWN);
    bool is_mark = type == NVTX_MARK || type == NVTXT_MARK;
    bool is_range = type == NVTX_PUSH_POP || type == NVTX_START_END || type == NVTX_PUSH ||
                    type == NVTX_START || type == NVTXT_PUSH_POP || type == NVTXT_START_END;
    if (!(is_mark || is_range) || !nsight_wall_time(nsight, column_integer(row, 0, UNKNOWN), &event->start))
        return false;
    event->end = event->start;
    if (is_range && end != UNKNOWN && !nsight_wall_time(nsight, end, &event->end))
        return false;
    int64_t thread = column_integer(row, THREAD, 0), domain = column_integer(row, DOMAIN, 0);
    uint32_t detail = domain ? *domain_detail(nsight, row, domain) : 0;
    event->kind = is_mark ? EVENT_MARK : EVENT_RANGE;
    event->track = nsight_thread(nsight, thread);
    event->detail = detail == NO_ID ? 0 : detail;
    event->flags = (is_range && end == UNKNOWN ? FLAG_UNCLOSED : 0) |
                   (column_integer(row, END_THREAD, thread) != thread ? FLAG_DETACHED : 0);
    if (is_mark)
        event->name = nvtx_text(nsight, row);
    else
        name_range(nsight, row, event);
    return true;
}

void nsight_read_nvtx(Nsight *nsight) {
    read_domains(nsight);
    ARRAY(Event) unclosed = {0};
    sqlite3_stmt *row = database_select(&nsight->database, "NVTX_EVENTS", NVTX_COLUMNS, "");
    while (database_next_row(&nsight->database, row)) {
        Event event = {0};
        if (!read_nvtx_row(nsight, row, &event))
            continue;
        if (event.flags & FLAG_UNCLOSED) {
            nsight->last = MAX(nsight->last, event.start);
            array_push(&unclosed, event);
        } else {
            nsight_add(nsight, event);
        }
    }
    array_each (event, &unclosed) {
        event->end = nsight->last;
        nsight_add(nsight, *event);
    }
    trace_anomaly(nsight->trace, "unclosed-range", (int64_t)unclosed.count,
                  "Ranges that never ended were closed at the end of the trace.");
    array_free(&unclosed);
}
