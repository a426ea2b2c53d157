#include "import/spool_python.h"

#include "base/text.h"
#include "dlperf/spool_python.h"
#include "import/onnx_runtime.h"

#include <string.h>

static void read_note(ProcessReader *reader, const char *text) {
    char *kind = memory_copy_string(text);
    size_t length = strspn(kind, "abcdefghijklmnopqrstuvwxyz-");
    if (length && kind[length] == ' ') {
        kind[length] = '\0';
        trace_anomaly(reader->trace, kind, 1, "%s", kind + length + 1);
    } else {
        reader->file.damaged_parts++;
    }
    free(kind);
}

static void read_node_file(ProcessReader *reader, const char *name, int64_t origin) {
    if (strchr(name, '/') || origin < reader->earliest || origin > reader->latest) {
        reader->file.damaged_parts++;
        return;
    }
    int64_t start = MAX(reader->header->window_start, reader->earliest);
    int64_t end = MIN(reader->header->window_end, reader->latest), shift = reader->to_wall_clock;
    if (start >= end)
        return;
    char *path = memory_format("%s/%s", reader->folder, name);
    Input input;
    Error error;
    bool is_whole = input_open(&input, path, &error);
    if (is_whole) {
        NodePlace place = {reader->process, origin + shift, start + shift, end + shift};
        is_whole = !input.is_folder && onnx_runtime_read_nodes(&input, reader->trace, place);
        input_close(&input);
    }
    trace_anomaly(
        reader->trace, "onnx-nodes-lost", !is_whole,
        "Nodes of ONNX Runtime are missing: it writes them when a session ends, and the process was "
        "killed first, is still running, or filled the spool's disk.");
    free(path);
}

bool python_read(ProcessReader *reader, const SpoolRecord *record) {
    if (record->kind != SPOOL_NOTE && record->kind != SPOOL_NODE_FILE)
        return false;
    const char *text = trace_text(reader->trace, process_string(reader, record->name));
    if (record->kind == SPOOL_NOTE)
        read_note(reader, text);
    else
        read_node_file(reader, text, ((const SpoolMoment *)record)->time);
    return true;
}

static bool is_step_mark(const Trace *trace, const Event *event) {
    return event->kind == EVENT_MARK && !strcmp(trace_text(trace, trace_event_detail(trace, event)->domain),
                                                spool_python_domain(PYTHON_STEPS));
}

static bool has_own_iterations(const Trace *trace, size_t first_event) {
    for (const Event *event = trace->events.items + first_event; event <= array_last(&trace->events);
         event++) {
        const char *name = trace_text(trace, event->name);
        if (event->kind == EVENT_RANGE && (!strcmp(name, "iteration") || text_after(name, "ProfilerStep#")))
            return true;
    }
    return false;
}

/* A thread's marks are in time order. Iterations that the program annotates itself replace ours. */
void python_add_iterations(Trace *trace, size_t first_event) {
    size_t kept = first_event;
    while (kept < trace->events.count && !is_step_mark(trace, &trace->events.items[kept]))
        kept++;
    if (kept == trace->events.count)
        return;
    bool wanted = !has_own_iterations(trace, first_event);
    int64_t *starts = memory_new(trace->tracks.count, sizeof *starts);
    for (size_t i = kept; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        int64_t *start = &starts[event.track];
        if (!is_step_mark(trace, &event)) {
            trace->events.items[kept++] = event;
        } else if (!strcmp(trace_text(trace, event.name), SPOOL_ITERATION_BEGINS)) {
            *start = event.start;
        } else if (wanted && *start && *start <= event.start) {
            trace->events.items[kept++] = (Event){.start = *start,
                                                  .end = event.start,
                                                  .name = trace_string(trace, "iteration"),
                                                  .track = event.track,
                                                  .kind = EVENT_RANGE};
            *start = 0;
        }
    }
    trace->events.count = kept;
    free(starts);
}

/* Looks at the options before the script, the module or the code. */
void python_check_command(Trace *trace, const char *command) {
    const char *word = command + strcspn(command, " "),
               *slash = memrchr(command, '/', (size_t)(word - command));
    if (!text_after(slash ? slash + 1 : command, "python"))
        return;
    while (text_after(word, " -") && word[2] != '-') {
        const char *letter = word + 2 + strspn(word + 2, "bBdiOPqRsuvx");
        if (*letter && strchr("EIS", *letter)) {
            trace_anomaly(
                trace, "python-isolated", 1,
                "Python was started with -%c, which keeps out the hook that names layers; leave it off.",
                *letter);
            return;
        }
        if (*letter == 'c' || *letter == 'm')
            return;
        bool value_follows = (*letter == 'W' || *letter == 'X') && letter[1] == ' ';
        word = letter + (value_follows ? 2 : 0);
        word += strcspn(word, " ");
    }
}
