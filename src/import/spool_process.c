#include "import/spool_process.h"

#include <string.h>

StringId process_string(ProcessReader *reader, SpoolText text) {
    const char *bytes = spool_file_text(&reader->file, text);
    reader->file.damaged_parts += !bytes;
    if (!bytes || !text)
        return 0;
    StringId *known = &reader->chunk_strings[text / sizeof(uint64_t)];
    if (!*known)
        *known = trace_string(reader->trace, bytes);
    return *known;
}

uint32_t process_thread(ProcessReader *reader, uint32_t thread) {
    if (reader->cached_track != NO_ID && reader->cached_thread == thread)
        return reader->cached_track;
    Trace *trace = reader->trace;
    uint32_t track = trace_thread(trace, reader->process, thread);
    if (!trace->tracks.items[track].name && (!thread || thread == reader->header->header.pid))
        trace->tracks.items[track].name = trace_string(trace, thread ? "main" : "CUPTI");
    reader->cached_thread = thread;
    return reader->cached_track = track;
}

bool process_accepts_time(ProcessReader *reader, int64_t time) {
    if (time < reader->earliest || time > reader->latest) {
        trace_anomaly(reader->trace, "implausible-time", 1, "Events timed outside the run were left out.");
        return false;
    }
    reader->last_seen = MAX(reader->last_seen, time);
    return true;
}

void process_add(ProcessReader *reader, Event event) {
    event.start += reader->to_wall_clock;
    event.end += reader->to_wall_clock;
    trace_add(reader->trace, event);
}

bool process_next_chunk(ProcessReader *reader) {
    if (!spool_file_next_chunk(&reader->file))
        return false;
    memset(reader->chunk_strings, 0, reader->file.chunk.committed / sizeof(uint64_t) * sizeof(StringId));
    return true;
}
