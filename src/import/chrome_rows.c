/* From an event's pid, tid and text to the trace's processes, tracks and strings. */
#include "base/text.h"
#include "import/chrome.h"
#include "import/valid_names.h"

#include <inttypes.h>

void chrome_refuse(Chrome *chrome, int limit, const char *what) {
    error_format(&chrome->refusal, "%s: byte %" PRIu64 ": it has more than %d %s; check that this is a trace",
                 chrome->json.input->path, chrome->offset, limit, what);
}

/* Each distinct name is checked once, unless it has escapes or damage. */
StringId chrome_string(Chrome *chrome, const JsonValue *value) {
    size_t length;
    const char *text = json_text(&chrome->json, value, &length);
    if (length > CHROME_LONGEST_NAME)
        chrome_refuse(chrome, CHROME_LONGEST_NAME, "bytes in one name");
    if (!length || length > CHROME_LONGEST_NAME)
        return 0;
    StringId id = trace_intern(chrome->trace, text, length);
    while (chrome->checked_names.count <= id)
        array_push(&chrome->checked_names, 0);
    if (chrome->checked_names.items[id] && !value->escaped)
        return id;
    StringId valid = valid_name(chrome->trace, id);
    bool is_sound = valid == id && !json_is_unescaped(value);
    chrome->checked_names.items[id] |= is_sound && !value->escaped;
    chrome->repaired |= !is_sound;
    return valid;
}

/* Ids are numbers, numbers in quotes, or names. A name gets an id below any real one. */
static int64_t read_id(Chrome *chrome, const JsonValue *value, StringId *name) {
    int64_t id = 0;
    *name = !value || json_scaled(value, 0, &id) ? 0 : chrome_string(chrome, value);
    return *name ? UNKNOWN + *name : id;
}

uint32_t chrome_row(Chrome *chrome, const JsonValue *pid, const JsonValue *tid) {
    ChromeRow row = {.thread = NO_ID, .stream = NO_ID};
    row.pid = read_id(chrome, pid, &row.pid_name);
    row.tid = read_id(chrome, tid, &row.tid_name);
    const ChromeRow *last = chrome->rows.count ? &chrome->rows.items[chrome->last_row] : NULL;
    if (last && last->pid == row.pid && last->tid == row.tid)
        return chrome->last_row;
    const int64_t key[] = {row.pid, row.tid};
    chrome->last_row = pool_intern(&chrome->row_keys, key, sizeof key);
    if (chrome->last_row == chrome->rows.count)
        array_push(&chrome->rows, row);
    if (chrome->rows.count > MOST_TRACKS)
        chrome_refuse(chrome, MOST_TRACKS, "threads and streams");
    return chrome->last_row;
}

static uint32_t process_of(Chrome *chrome, uint32_t id) {
    const ChromeRow *row = &chrome->rows.items[id];
    uint32_t process = chrome->unowned + 1 + pool_intern(&chrome->pids, &row->pid, sizeof row->pid);
    if (process == chrome->trace->processes.count) {
        trace_add_process(chrome->trace, row->pid_name ? UNKNOWN : row->pid);
        chrome->trace->processes.items[process].name = row->pid_name;
    }
    return process;
}

uint32_t chrome_device(Chrome *chrome, int64_t ordinal) {
    uint32_t device = trace_device(chrome->trace, 0, 0, ordinal);
    if (chrome->trace->devices.count - chrome->first_device > CHROME_MOST_DEVICES)
        chrome_refuse(chrome, CHROME_MOST_DEVICES, "GPUs");
    return device;
}

static uint32_t named_thread(Chrome *chrome, uint32_t process, int64_t number, StringId name) {
    uint32_t track = trace_thread(chrome->trace, process, number);
    chrome->trace->tracks.items[track].name = name;
    return track;
}

static uint32_t thread_of(Chrome *chrome, uint32_t id, EventKind kind) {
    ChromeRow *row = &chrome->rows.items[id];
    if (kind == EVENT_OVERHEAD && row->pid <= 0) {
        StringId name = trace_string(chrome->trace, "profiler");
        return named_thread(chrome, chrome->unowned, UNKNOWN + name, name);
    }
    if (kind == EVENT_PYTHON && row->pid <= 0)
        return named_thread(chrome, chrome->unowned, row->tid, row->tid_name);
    if (row->thread == NO_ID)
        row->thread = named_thread(chrome, process_of(chrome, id), row->tid, row->tid_name);
    return row->thread;
}

/* The context is left out because annotations on a stream do not give it. */
static uint32_t stream_of(Chrome *chrome, ChromeRow *row, const Arguments *args) {
    int64_t ordinal = json_integer(args->device, row->pid_name ? 0 : row->pid);
    int64_t number = json_integer(args->stream, row->tid_name ? 0 : row->tid);
    if (row->stream == NO_ID || row->ordinal != ordinal ||
        chrome->trace->tracks.items[row->stream].number != number) {
        row->stream = trace_stream(chrome->trace, chrome->unowned, chrome_device(chrome, ordinal), 0, number);
        row->ordinal = ordinal;
    }
    return row->stream;
}

uint32_t chrome_track(Chrome *chrome, uint32_t id, EventKind kind, const Arguments *args) {
    ChromeRow *row = &chrome->rows.items[id];
    uint32_t known = kind >= EVENT_KERNEL ? row->stream : row->thread;
    if (chrome->is_export && known != NO_ID)
        return known;
    return kind >= EVENT_KERNEL ? stream_of(chrome, row, args) : thread_of(chrome, id, kind);
}

/* "thread 25772 (python)" names the thread "python". */
static StringId short_thread_name(Trace *trace, StringId whole) {
    const char *rest = text_after(trace_text(trace, whole), "thread ");
    rest = rest ? text_after(rest + strspn(rest, "-0123456789"), " (") : NULL;
    return rest && *rest && rest[strlen(rest) - 1] == ')' ? trace_intern(trace, rest, strlen(rest) - 1)
                                                          : whole;
}

void chrome_read_metadata(Chrome *chrome, const Fields *fields) {
    bool of_process = json_is(fields->name, "process_name");
    if (chrome->is_export || !(of_process || json_is(fields->name, "thread_name")))
        return;
    StringId name = chrome_string(chrome, json_member(fields->args, "name"));
    uint32_t row = chrome_row(chrome, fields->pid, fields->tid);
    if (name)
        array_push(&chrome->names, (ChromeName){row, of_process, name});
}

void chrome_apply_names(Chrome *chrome) {
    Trace *trace = chrome->trace;
    array_each (entry, &chrome->names) {
        uint32_t process = process_of(chrome, entry->row), thread = chrome->rows.items[entry->row].thread;
        if (entry->of_process)
            trace->processes.items[process].name = entry->name;
        else if (thread != NO_ID)
            trace->tracks.items[thread].name = short_thread_name(trace, entry->name);
    }
}
