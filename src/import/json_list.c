#include "import/json_list.h"

#include <inttypes.h>

static void note(JsonFlaws *flaws, uint64_t offset) {
    if (!flaws->count++)
        flaws->first_offset = offset;
}

void json_skip_commas(JsonStream *json) {
    while (json_accept(json, ',')) {
        int next = json_peek(json);
        if ((next == ',' || next == ']' || next == '}') && !json->liberties++)
            json->first_liberty = json_offset(json);
    }
}

static bool has_unescaped_text(const JsonValue *record) {
    for (const JsonValue *value = record; value < json_end(record); value++)
        if (value->type == JSON_STRING && json_is_unescaped(value))
            return true;
    return false;
}

JsonResult json_read_records(JsonStream *json, JsonDamage *damage, JsonRecordReader *read, void *context) {
    for (json_skip_commas(json); !json_accept(json, ']'); json_skip_commas(json)) {
        uint64_t offset = json_offset(json);
        const JsonValue *record;
        bool mended;
        JsonResult result = json_read_mending(json, false, &record, &mended);
        if (result != JSON_OK && result != JSON_INVALID)
            return result;
        if (result == JSON_INVALID || !read(context, record))
            note(&damage->malformed, offset);
        else if (mended || has_unescaped_text(record))
            note(&damage->repaired, offset);
        if (result == JSON_INVALID && !json_find_next_object(json))
            return JSON_INVALID;
    }
    return JSON_OK;
}

void json_count_liberties(const JsonStream *json, Trace *trace) {
    trace_anomaly(trace, "loose-json", json->liberties,
                  "Trailing commas, empty entries and words such as NaN were passed over, the first near "
                  "byte %" PRIu64 " of %s.",
                  json->first_liberty, json->input->path);
}

void json_count_damage(const JsonStream *json, const JsonDamage *damage, Trace *trace) {
    const char *path = json->input->path;
    trace_anomaly(trace, "repaired-text", damage->repaired.count,
                  "Entries with unescaped quotes, backslashes or line breaks, or a missing value were "
                  "repaired and kept, the first at byte %" PRIu64 " of %s.",
                  damage->repaired.first_offset, path);
    trace_anomaly(trace, "malformed-event", damage->malformed.count,
                  "Entries that are not valid were left out, the first at byte %" PRIu64 " of %s.",
                  damage->malformed.first_offset, path);
    json_count_liberties(json, trace);
}

bool json_refuse_large(const JsonStream *json, Error *error) {
    return error_set(error,
                     "%s: byte %" PRIu64 ": a value is nested over %d deep or is over %d MiB long; "
                     "check that this is a trace",
                     json->input->path, json_offset(json), JSON_DEEPEST, JSON_LONGEST_VALUE >> 20);
}
