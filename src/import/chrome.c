/* The document around the events. */
#include "import/chrome.h"

#include "import/import.h"
#include "import/json_list.h"

#include <inttypes.h>

typedef struct {
    Chrome chrome;
    bool has_event_list;
    uint64_t invalid_offset; /* where the text stopped being JSON for good, or 0 */
} Document;

static bool recognises(const Input *input) {
    if (input->is_folder)
        return false;
    const char *text = input->window.items + strspn(input->window.items, " \t\r\n");
    return *text == '{' || *text == '[';
}

static JsonResult read_entry(Chrome *chrome, bool is_member, const JsonValue **value) {
    json_peek(&chrome->json);
    chrome->offset = json_offset(&chrome->json);
    return json_read_mending(&chrome->json, is_member, value, &chrome->repaired);
}

void chrome_count_repair(Chrome *chrome) {
    if (chrome->repaired)
        trace_anomaly(chrome->trace, "repaired-text", 1,
                      "Entries with unescaped quotes, backslashes or line breaks, invalid UTF-8 or a missing "
                      "value were repaired and kept, the first at byte %" PRIu64 " of %s.",
                      chrome->offset, chrome->json.input->path);
}

bool chrome_is_refused(Chrome *chrome) {
    if (chrome->trace->too_many_tracks)
        chrome_refuse(chrome, MOST_TRACKS, "threads and streams");
    return *chrome->refusal.message;
}

static JsonResult read_event_list(Document *document) {
    Chrome *chrome = &document->chrome;
    JsonStream *json = &chrome->json;
    for (json_skip_commas(json); !json_accept(json, ']'); json_skip_commas(json)) {
        chrome_read_sound_events(chrome);
        if (chrome_is_refused(chrome))
            return JSON_TOO_LARGE;
        const JsonValue *event;
        JsonResult result = read_entry(chrome, false, &event);
        if (result == JSON_OK) {
            chrome_read_event(chrome, event);
            chrome_count_repair(chrome);
        } else if (result != JSON_INVALID) {
            return result;
        } else if (json_find_next_object(json)) {
            chrome_count_damage(chrome);
        } else {
            document->invalid_offset = chrome->offset;
            return result;
        }
        if (chrome_is_refused(chrome))
            return JSON_TOO_LARGE;
    }
    return JSON_OK;
}

static void read_devices(Document *document, const JsonValue *list) {
    each_item (item, list) {
        int64_t old_spelling = json_integer(json_member(item, "multiProcessorCount"), 0);
        Device device = {
            .ordinal = json_integer(json_member(item, "id"), UNKNOWN),
            .name = chrome_string(&document->chrome, json_member(item, "name")),
            .multiprocessors = json_integer(json_member(item, "numSms"), old_spelling),
            .memory_bytes = json_integer(json_member(item, "totalGlobalMem"), 0),
        };
        array_push(&document->chrome.described_devices, device);
    }
    if (document->chrome.described_devices.count > CHROME_MOST_DEVICES)
        chrome_refuse(&document->chrome, CHROME_MOST_DEVICES, "GPUs");
}

/* Other keys are skipped on purpose: `metadata` can hold the whole environment. */
static void read_property(Document *document, const char *key, const JsonValue *value) {
    if (!strcmp(key, "deviceProperties") || !strcmp(key, "computeProperties"))
        read_devices(document, value);
    else if (!strcmp(key, "baseTimeNanoseconds"))
        document->chrome.base_ns = json_integer(value, 0);
    else if (!strcmp(key, "distributedInfo"))
        document->chrome.rank = json_integer(json_member(value, "rank"), UNKNOWN);
    else if (!strcmp(key, "host_name"))
        document->chrome.host = chrome_string(&document->chrome, value);
    else if (!strcmp(key, "synthetic"))
        document->chrome.trace->run.synthetic |= json_is(value, "true");
    else if (!strcmp(key, "dlperf"))
        chrome_read_export(&document->chrome, value);
}

static JsonResult read_member(Document *document) {
    Chrome *chrome = &document->chrome;
    JsonStream *json = &chrome->json;
    const JsonValue *value;
    JsonResult result = json_read(json, &value);
    if (result != JSON_OK)
        return result;
    char key[32] = "";
    memcpy(key, value->text, MIN(value->length, sizeof key - 1));
    if (value->type != JSON_STRING || !json_accept(json, ':'))
        return json_peek(json) == JSON_END ? JSON_CUT : JSON_INVALID;
    if (!strcmp(key, "traceEvents") && json_accept(json, '[')) {
        document->has_event_list = true;
        return read_event_list(document);
    }
    result = read_entry(chrome, true, &value);
    if (result != JSON_OK)
        return result;
    read_property(document, key, value);
    chrome_count_repair(chrome);
    return chrome_is_refused(chrome) ? JSON_TOO_LARGE : JSON_OK;
}

/* Damage before the events need not cost them. */
static bool skip_to_events(Document *document) {
    JsonStream *json = &document->chrome.json;
    uint64_t offset = json_offset(json);
    if (document->has_event_list || document->invalid_offset)
        return false;
    document->invalid_offset = offset;
    if (!json_find_text(json, "\"traceEvents\""))
        return false;
    trace_anomaly(document->chrome.trace, "damaged-header", 1,
                  "%s is not valid JSON at byte %" PRIu64 ". What lies between there and the events, such as "
                  "the GPUs' names, the rank or the clock's origin, was left out.",
                  json->input->path, offset);
    return true;
}

static JsonResult read_members(Document *document) {
    Chrome *chrome = &document->chrome;
    for (; !json_accept(&chrome->json, '}'); json_skip_commas(&chrome->json)) {
        JsonResult result = read_member(document);
        if (result == JSON_INVALID && skip_to_events(document)) {
            document->invalid_offset = 0;
            result = read_member(document);
        }
        if (result != JSON_OK)
            return result;
    }
    return JSON_OK;
}

static JsonResult read_document(Document *document) {
    JsonStream *json = &document->chrome.json;
    JsonResult result = JSON_OK;
    if (json_accept(json, '['))
        result = read_event_list(document);
    else if (json_accept(json, '{'))
        result = read_members(document);
    return result == JSON_OK && json_peek(json) != JSON_END ? JSON_INVALID : result;
}

static bool judge(Document *document, JsonResult result, Error *error) {
    Chrome *chrome = &document->chrome;
    const Input *input = chrome->json.input;
    uint64_t offset = document->invalid_offset ? document->invalid_offset : json_offset(&chrome->json);
    bool has_events = chrome->trace->events.count > chrome->first_event;
    if (chrome_is_refused(chrome))
        return error_set(error, "%s", chrome->refusal.message);
    if (result == JSON_TOO_LARGE)
        return json_refuse_large(&chrome->json, error);
    if (result == JSON_OK && !document->has_event_list && !chrome->entries)
        return error_set(error, "%s: this JSON has no trace events; give a trace in Chrome's format",
                         input->path);
    if (result == JSON_OK && !has_events && chrome->damage_offset)
        return error_set(error, "%s: byte %" PRIu64 ": none of its events is usable; record it again",
                         input->path, chrome->damage_offset);
    if (result == JSON_OK && !input->broken)
        return true;

    const char *damage = result == JSON_INVALID ? "is not valid JSON" : "is cut short";
    if (!has_events)
        return error_set(error,
                         "%s: byte %" PRIu64 ": the file %s before its first event; copy or record it again",
                         input->path, offset, damage);
    chrome->trace->run.complete = false;
    if (result == JSON_OK || input->corrupt)
        trace_anomaly(chrome->trace, "truncated", 1,
                      "The gzip stream of %s was read to byte %" PRIu64
                      ". Its checksum is missing or wrong, so "
                      "any event may be corrupt. Copy the file again.",
                      input->path, offset);
    else
        trace_anomaly(chrome->trace, result == JSON_INVALID ? "invalid-json" : "truncated", 1,
                      "%s %s at byte %" PRIu64 ". The whole events before that were kept.", input->path,
                      damage, offset);
    return true;
}

static void chrome_free(Chrome *chrome) {
    json_stream_free(&chrome->json);
    json_batch_free(&chrome->batches[0]);
    json_batch_free(&chrome->batches[1]);
    pool_free(&chrome->pids);
    pool_free(&chrome->row_keys);
    pool_free(&chrome->async_keys);
    pool_free(&chrome->counter_keys);
    array_free(&chrome->described_devices);
    array_free(&chrome->rows);
    array_free(&chrome->names);
    array_free(&chrome->brackets);
    array_free(&chrome->flow_ends);
    array_free(&chrome->memory_changes);
    array_free(&chrome->counters);
    array_free(&chrome->checked_names);
    array_free(&chrome->captured_ranges);
    array_free(&chrome->scratch);
}

static bool read_chrome(Input *input, Trace *trace, Error *error) {
    Document document = {
        .chrome = {.trace = trace,
                   .json = {.input = input},
                   .first_event = trace->events.count,
                   .first_sample = trace->samples.count,
                   .first_device = trace->devices.count,
                   .first_track = trace->tracks.count,
                   .unowned = trace_add_process(trace, UNKNOWN),
                   .rank = UNKNOWN},
    };
    JsonResult result = read_document(&document);
    if (result != JSON_TOO_LARGE)
        chrome_settle(&document.chrome);
    bool ok = judge(&document, result, error);
    chrome_free(&document.chrome);
    return ok;
}

const Reader chrome_reader = {"chrome", recognises, read_chrome};
