#include "import/json.h"

/* The window ends in NULs, which no token accepts, so scanning needs no bounds checks. */
typedef struct {
    JsonStream *stream;
    const char *at, *end;
} Scanner;

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static void skip_space(Scanner *scanner) {
    while (is_space(*scanner->at))
        scanner->at++;
}

static JsonResult unexpected(const Scanner *scanner) {
    return scanner->at >= scanner->end ? JSON_CUT : JSON_INVALID;
}

static void add_value(Scanner *scanner, const char *text, JsonType type, bool escaped) {
    array_push(&scanner->stream->values, (JsonValue){text, (uint32_t)(scanner->at - text), 1, type, escaped});
}

/* The first quote, backslash or NUL, found eight bytes at a time. */
static const char *find_string_stop(const char *at) {
    const uint64_t ones = 0x0101010101010101U;
    for (;; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        uint64_t quotes = word ^ (ones * '"'), slashes = word ^ (ones * '\\');
        uint64_t zeros =
            ((quotes - ones) & ~quotes) | ((slashes - ones) & ~slashes) | ((word - ones) & ~word);
        _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the lowest bit must be the first byte");
        if (zeros & (ones << 7))
            return at + __builtin_ctzll(zeros & (ones << 7)) / 8;
    }
}

static JsonResult scan_string(Scanner *scanner) {
    const char *text = ++scanner->at;
    bool escaped = false;
    while (*(scanner->at = find_string_stop(scanner->at)) == '\\') {
        escaped = true;
        scanner->at += 2;
    }
    if (*scanner->at != '"')
        return unexpected(scanner);
    add_value(scanner, text, JSON_STRING, escaped);
    scanner->at++;
    return JSON_OK;
}

static bool is_word_character(char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

/* Any word is let through (NaN, inf, None): it only matters if a reader asks for it as a number. */
static JsonResult scan_word(Scanner *scanner) {
    const char *text = scanner->at;
    while (is_word_character(*scanner->at))
        scanner->at++;
    if (scanner->at == text || scanner->at == scanner->end)
        return unexpected(scanner);
    add_value(scanner, text, *text <= '9' ? JSON_NUMBER : JSON_WORD, false);
    return JSON_OK;
}

static JsonResult scan_value(Scanner *scanner, int depth);

static JsonResult scan_key(Scanner *scanner) {
    JsonResult result = *scanner->at == '"' ? scan_string(scanner) : unexpected(scanner);
    if (result != JSON_OK)
        return result;
    skip_space(scanner);
    if (*scanner->at != ':')
        return unexpected(scanner);
    scanner->at++;
    skip_space(scanner);
    return JSON_OK;
}

static JsonResult scan_container(Scanner *scanner, JsonType type, char closer, int depth) {
    if (depth >= JSON_DEEPEST)
        return JSON_TOO_LARGE;
    size_t index = scanner->stream->values.count;
    add_value(scanner, scanner->at, type, false);
    scanner->at++;
    for (skip_space(scanner); *scanner->at != closer; skip_space(scanner)) {
        JsonResult result = type == JSON_OBJECT ? scan_key(scanner) : JSON_OK;
        if (result == JSON_OK)
            result = scan_value(scanner, depth + 1);
        if (result != JSON_OK)
            return result;
        skip_space(scanner);
        if (*scanner->at == ',')
            scanner->at++;
        else if (*scanner->at != closer)
            return unexpected(scanner);
    }
    scanner->at++;
    scanner->stream->values.items[index].size = (uint32_t)(scanner->stream->values.count - index);
    return JSON_OK;
}

static JsonResult scan_value(Scanner *scanner, int depth) {
    switch (*scanner->at) {
    case '"':
        return scan_string(scanner);
    case '{':
        return scan_container(scanner, JSON_OBJECT, '}', depth);
    case '[':
        return scan_container(scanner, JSON_ARRAY, ']', depth);
    default:
        return scan_word(scanner);
    }
}

static bool read_more(JsonStream *stream) {
    size_t consumed = stream->position;
    stream->position = 0;
    return input_refill(stream->input, consumed);
}

int json_peek(JsonStream *stream) {
    const Buffer *window = &stream->input->window;
    do {
        while (is_space(window->items[stream->position]))
            stream->position++;
        if (stream->position < window->count)
            return (unsigned char)window->items[stream->position];
    } while (read_more(stream));
    return JSON_END;
}

bool json_accept(JsonStream *stream, char expected) {
    bool found = json_peek(stream) == (unsigned char)expected;
    stream->position += found;
    return found;
}

JsonResult json_read(JsonStream *stream, const JsonValue **value) {
    const Buffer *window = &stream->input->window;
    json_peek(stream);
    do {
        if (window->count - stream->position > 2 * (size_t)JSON_LONGEST_VALUE)
            return JSON_TOO_LARGE;
        Scanner scanner = {stream, window->items + stream->position, window->items + window->count};
        stream->values.count = 0;
        JsonResult result = scan_value(&scanner, 0);
        if (result == JSON_OK) {
            stream->position = (size_t)(scanner.at - window->items);
            *value = stream->values.items;
        }
        if (result != JSON_CUT)
            return result;
    } while (read_more(stream));
    return JSON_CUT;
}

bool json_find_next_object(JsonStream *stream) {
    for (int before = 0, last = 0, next; (next = json_peek(stream)) != JSON_END; stream->position++) {
        if (before == '}' && last == ',' && next == '{')
            return true;
        before = last;
        last = next;
    }
    return false;
}

uint64_t json_offset(const JsonStream *stream) {
    return stream->input->window_offset + stream->position;
}

void json_stream_free(JsonStream *stream) {
    array_free(&stream->values);
    array_free(&stream->unescaped);
}
