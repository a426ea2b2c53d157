#include "import/json.h"

#include "import/json_bytes.h"
#include "import/json_mend.h"

/* The text ends in NULs, which no token accepts, so scanning needs no bounds checks. Every step takes a
 * position and returns the next, or NULL with `stopped_at` set. */
typedef struct {
    JsonValues values; /* borrowed, and held by value to spare a load at every token */
    const char *stopped_at;
    bool too_deep;
    int64_t liberties;
} Scanner;

static const char *stop(Scanner *scanner, const char *at) {
    scanner->stopped_at = at;
    return NULL;
}

ALWAYS_INLINE void add_value(Scanner *scanner, const char *text, const char *end, JsonType type,
                             bool escaped) {
    JsonValues *values = &scanner->values;
    if (__builtin_expect(values->count == values->capacity, 0))
        array_reserve(values, values->count + 1);
    values->items[values->count++] = (JsonValue){text, (uint32_t)(end - text), 1, type, escaped};
}

ALWAYS_INLINE const char *scan_string(Scanner *scanner, const char *at) {
    const char *text = ++at;
    bool escaped = false;
    while (*(at = find_string_stop(at)) == '\\') {
        escaped = true;
        at += 2;
    }
    if (*at != '"')
        return stop(scanner, at);
    add_value(scanner, text, at, JSON_STRING, escaped);
    return at + 1;
}

/* Any word is let through (NaN, inf, None): it only matters if a reader asks for it as a number. */
ALWAYS_INLINE const char *scan_word(Scanner *scanner, const char *at) {
    const char *text = at;
    at = skip_plain_number(at);
    while (is_word_character(*at))
        at++;
    if (at == text || !*at)
        return stop(scanner, at);
    if (at[-1] > '9')
        scanner->liberties +=
            strncmp(text, "true", 4) != 0 && strncmp(text, "false", 5) != 0 && strncmp(text, "null", 4) != 0;
    add_value(scanner, text, at, *text <= '9' ? JSON_NUMBER : JSON_WORD, false);
    return at;
}

static const char *scan_container(Scanner *scanner, const char *at, int depth);

ALWAYS_INLINE const char *scan_value(Scanner *scanner, const char *at, int depth) {
    if (*at == '"')
        return scan_string(scanner, at);
    return *at == '{' || *at == '[' ? scan_container(scanner, at, depth) : scan_word(scanner, at);
}

ALWAYS_INLINE const char *scan_key(Scanner *scanner, const char *at) {
    at = *at == '"' ? scan_string(scanner, at) : stop(scanner, at);
    if (!at)
        return NULL;
    at = skip_json_space(at);
    return *at == ':' ? skip_json_space(at + 1) : stop(scanner, at);
}

static const char *scan_container(Scanner *scanner, const char *at, int depth) {
    if (depth >= JSON_DEEPEST) {
        scanner->too_deep = true;
        return stop(scanner, at);
    }
    bool is_object = *at == '{';
    char closer = is_object ? '}' : ']';
    size_t index = scanner->values.count;
    add_value(scanner, at, at, is_object ? JSON_OBJECT : JSON_ARRAY, false);
    for (at = skip_json_space(at + 1); *at != closer;) {
        at = is_object ? scan_key(scanner, at) : at;
        at = at ? scan_value(scanner, at, depth + 1) : NULL;
        if (!at)
            return NULL;
        at = skip_json_space(at);
        if (*at == closer)
            break;
        if (*at != ',')
            return stop(scanner, at);
        at = skip_json_space(at + 1);
        scanner->liberties += *at == closer;
    }
    scanner->values.items[index].size = (uint32_t)(scanner->values.count - index);
    return at + 1;
}

static bool read_more(JsonStream *stream) {
    size_t consumed = stream->position;
    stream->position = 0;
    return input_refill(stream->input, consumed);
}

static size_t bytes_ahead(const JsonStream *stream) {
    return stream->input->window.count - stream->position;
}

static const char *here(const JsonStream *stream) {
    return stream->input->window.items + stream->position;
}

static void look_ahead(JsonStream *stream, size_t bytes) {
    while (bytes_ahead(stream) < bytes && !stream->input->at_end)
        read_more(stream);
}

int json_peek(JsonStream *stream) {
    do {
        stream->position += (size_t)(skip_json_space(here(stream)) - here(stream));
        if (bytes_ahead(stream))
            return (unsigned char)*here(stream);
    } while (read_more(stream));
    return JSON_END;
}

bool json_accept(JsonStream *stream, char expected) {
    bool found = json_peek(stream) == (unsigned char)expected;
    stream->position += found;
    return found;
}

static const char *scan_into_stream(JsonStream *stream, const char *at, Scanner *scanner) {
    *scanner = (Scanner){.values = stream->values};
    scanner->values.count = 0;
    const char *after = scan_value(scanner, at, 0);
    stream->values = scanner->values;
    return after;
}

/* Scans the next value without consuming it. */
static JsonResult scan(JsonStream *stream, size_t *length, int64_t *liberties) {
    json_peek(stream);
    do {
        Scanner scanner;
        const char *after = scan_into_stream(stream, here(stream), &scanner);
        *length = (size_t)((after ? after : scanner.stopped_at) - here(stream));
        *liberties = scanner.liberties;
        if (scanner.too_deep || *length > JSON_LONGEST_VALUE)
            return JSON_TOO_LARGE;
        if (after || *length < bytes_ahead(stream))
            return after ? JSON_OK : JSON_INVALID;
    } while (read_more(stream));
    return JSON_CUT;
}

static JsonResult consume(JsonStream *stream, size_t length, int64_t liberties, const JsonValue **value) {
    if (liberties && !stream->liberties)
        stream->first_liberty = json_offset(stream);
    stream->liberties += liberties;
    stream->position += length;
    *value = stream->values.items;
    return JSON_OK;
}

JsonResult json_read(JsonStream *stream, const JsonValue **value) {
    size_t length;
    int64_t liberties;
    JsonResult result = scan(stream, &length, &liberties);
    return result == JSON_OK ? consume(stream, length, liberties, value) : result;
}

static bool mend(JsonStream *stream, bool is_member, bool is_cut, size_t *length, int64_t *liberties) {
    /* The margin lets the mender see what follows a value, so that chunking cannot change its verdict. */
    look_ahead(stream, 2 * (size_t)JSON_LONGEST_MENDED);
    const char *text = here(stream);
    const char *after =
        json_mend(text, text + MIN(bytes_ahead(stream), JSON_LONGEST_MENDED), is_member, &stream->mended);
    /* A cut just after an escaped quote can look like the end of a damaged value. */
    if (!after || (is_cut && !*skip_json_space(after)))
        return false;
    buffer_append(&stream->mended, (char[INPUT_PADDING + 1]){' '}, INPUT_PADDING + 1);
    Scanner scanner;
    *length = (size_t)(after - text);
    bool ok = scan_into_stream(stream, stream->mended.items, &scanner) != NULL;
    *liberties = scanner.liberties;
    return ok;
}

/* A quote in a name can make a value seem to end early, so what follows it is checked too. */
JsonResult json_read_mending(JsonStream *stream, bool is_member, const JsonValue **value, bool *mended) {
    size_t length;
    int64_t liberties;
    JsonResult result;
    const char *next;
    do {
        result = scan(stream, &length, &liberties);
        next = result == JSON_OK ? skip_json_space(here(stream) + length) : NULL;
    } while (next == here(stream) + bytes_ahead(stream) && !stream->input->at_end &&
             bytes_ahead(stream) <= JSON_LONGEST_VALUE && (read_more(stream), true));

    bool is_sound = next && (!*next || *next == ',' || *next == (is_member ? '}' : ']') || *next == '{');
    *mended = !is_sound && result != JSON_TOO_LARGE &&
              mend(stream, is_member, result == JSON_CUT, &length, &liberties);
    if (is_sound || *mended)
        return consume(stream, length, liberties, value);
    return result == JSON_OK ? json_read(stream, value) : result;
}

void json_read_batch(JsonStream *stream, JsonBatch *batch) {
    Scanner scanner = {.values = batch->values};
    size_t kept = scanner.values.count = 0, items = 0;
    const char *start = here(stream), *at = start;
    for (; *at == '{'; items++) {
        const char *next = scan_container(&scanner, at, 0);
        if (!next || scanner.liberties || next - at > JSON_LONGEST_VALUE)
            break;
        next = skip_json_space(next);
        if (*next != ',' || *(next = skip_json_space(next + 1)) != '{')
            break;
        at = next;
        kept = scanner.values.count;
    }
    scanner.values.count = kept;
    *batch = (JsonBatch){scanner.values, items, json_offset(stream), batch->text};
    stream->position += (size_t)(at - start);
}

void json_read_past_batch(JsonStream *stream, JsonBatch *batch, size_t bytes) {
    if (bytes_ahead(stream) > json_offset(stream) - batch->offset || stream->input->at_end)
        return;
    input_set_aside(stream->input, stream->position, &batch->text);
    stream->position = 0;
    look_ahead(stream, MIN(bytes, 4 * stream->input->chunk_size));
}

void json_batch_free(JsonBatch *batch) {
    array_free(&batch->values);
    array_free(&batch->text);
}

bool json_find_next_object(JsonStream *stream) {
    for (int before = 0, last = 0, next; (next = json_peek(stream)) != JSON_END; stream->position++) {
        if (next == '{' && (last == '}' || (before == '}' && last == ',')))
            return true;
        before = last;
        last = next;
    }
    return false;
}

bool json_find_text(JsonStream *stream, const char *text) {
    size_t length = strlen(text);
    do {
        const char *found = memmem(here(stream), bytes_ahead(stream), text, length);
        if (found) {
            stream->position += (size_t)(found - here(stream));
            return true;
        }
        stream->position += bytes_ahead(stream) - MIN(bytes_ahead(stream), length);
    } while (read_more(stream));
    stream->position += bytes_ahead(stream);
    return false;
}

uint64_t json_offset(const JsonStream *stream) {
    return stream->input->window_offset + stream->position;
}

void json_stream_free(JsonStream *stream) {
    array_free(&stream->values);
    array_free(&stream->unescaped);
    array_free(&stream->mended);
}
