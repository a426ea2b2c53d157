/* State shared by kineto.c, which reads the document, and kineto_event.c, which reads one event. */
#pragma once

#include "import/json.h"
#include "trace/trace.h"

typedef struct {
    uint32_t process;
    int64_t thread_id; /* UNKNOWN names the process itself */
    StringId name;
} KinetoName;

typedef ARRAY(Event) OpenEvents;

typedef struct {
    Trace *trace;
    JsonStream json;
    /* Holds what names no process: streams, overhead, and some Python threads. */
    uint32_t unowned;
    Pool pids; /* id n is process unowned + 1 + n */
    ARRAY(KinetoName) names;
    ARRAY(OpenEvents) open; /* B events waiting for their E, by track */
    uint64_t damage_offset; /* of the first entry that was left out as damaged, or 0 */
    int64_t entries;        /* well-formed entries of any phase */
    Buffer scratch;
} Kineto;

void kineto_read_event(Kineto *kineto, const JsonValue *object);
StringId kineto_string(Kineto *kineto, const JsonValue *value);
void kineto_count_untimed(Kineto *kineto, int64_t count);
void kineto_count_damage(Kineto *kineto, uint64_t offset);
