/* A JSON array of records, read with the same repairs as a Chrome trace's events. */
#pragma once

#include "import/json.h"
#include "trace/trace.h"

typedef struct {
    int64_t count;
    uint64_t first_offset;
} JsonFlaws;

typedef struct {
    JsonFlaws repaired, malformed;
} JsonDamage;

/* False if the record is not usable. */
typedef bool JsonRecordReader(void *context, const JsonValue *record);

/* Those that part nothing count as liberties. */
void json_skip_commas(JsonStream *json);
/* Reads from after the opening bracket to after the closing one. */
JsonResult json_read_records(JsonStream *json, JsonDamage *damage, JsonRecordReader *read, void *context);
/* These give the trace its anomalies. */
void json_count_liberties(const JsonStream *json, Trace *trace);
void json_count_damage(const JsonStream *json, const JsonDamage *damage, Trace *trace);
/* The error for JSON_TOO_LARGE. Returns false. */
bool json_refuse_large(const JsonStream *json, Error *error);
