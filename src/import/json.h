/* A streaming JSON reader. The caller walks the outer containers byte by byte and reads the values in
 * them whole, one at a time, so memory follows the largest value and not the file.
 * It is our own because packaged readers pass numbers through a double, which cannot hold a timestamp
 * such as 1712195495519689.047, and stop at the first damaged byte. */
#pragma once

#include "import/input.h"

#include <string.h>

enum { JSON_END = -1, JSON_DEEPEST = 256, JSON_LONGEST_VALUE = 256 << 20 };

typedef enum { JSON_OBJECT, JSON_ARRAY, JSON_STRING, JSON_NUMBER, JSON_WORD } JsonType;
typedef enum { JSON_OK, JSON_CUT, JSON_INVALID, JSON_TOO_LARGE } JsonResult;

/* Values lie in one array in document order. An object's children alternate key and value. */
typedef struct {
    const char *text; /* of a string, without its quotes and still escaped */
    uint32_t length;
    uint32_t size; /* itself and all inside it, so `value + value->size` is its next sibling */
    JsonType type;
    bool escaped;
} JsonValue;

typedef ARRAY(JsonValue) JsonValues;

typedef struct {
    Input *input;
    size_t position; /* in the input's window */
    JsonValues values;
    Buffer unescaped, mended;
    int64_t liberties;      /* trailing commas, and words such as NaN, that were let through */
    uint64_t first_liberty; /* the offset of the value that held it */
} JsonStream;

/* Objects that follow one another in an array. */
typedef struct {
    JsonValues values;
    size_t items;
    uint64_t offset; /* of the first */
    Buffer text;     /* the window that they point into, once the stream has moved on */
} JsonBatch;

/* The next byte that is not white space, or JSON_END. */
int json_peek(JsonStream *stream);
/* Consumes that byte if it is `expected`. */
bool json_accept(JsonStream *stream, char expected);
/* The value stays valid until the stream is next used. On failure nothing is consumed. */
JsonResult json_read(JsonStream *stream, const JsonValue **value);
/* Like json_read for an array's item or an object's member, but mends quotes and backslashes that were not
 * escaped, and values that were left out. */
JsonResult json_read_mending(JsonStream *stream, bool is_member, const JsonValue **value, bool *mended);
/* Reads on through an array, without more input, for as long as each item is an object that needs no liberty
 * and is followed by a comma and another. They are valid as long as json_read's value would be. */
void json_read_batch(JsonStream *stream, JsonBatch *batch);
/* If that batch took most of the input at hand, gives it its text to keep and reads `bytes` ahead. Either way
 * it outlives the next json_read_batch. */
void json_read_past_batch(JsonStream *stream, JsonBatch *batch, size_t bytes);
void json_batch_free(JsonBatch *batch);
/* Moves to where `text` next occurs. False if the input ends first. */
bool json_find_text(JsonStream *stream, const char *text);
/* After damage: moves to the next `{` that follows `}` or `},`. False if the input ends first. */
bool json_find_next_object(JsonStream *stream);
uint64_t json_offset(const JsonStream *stream);
void json_stream_free(JsonStream *stream);

#define json_first(container) ((container) + 1)
#define json_end(container) ((container) + (container)->size)
#define json_next_key(key) ((key) + 1 + (key)[1].size)

/* These accept NULL, and treat it as a value of the wrong type. */
#define each_item(item, list) \
    for (const JsonValue *item = (list) && (list)->type == JSON_ARRAY ? json_first(list) : NULL; \
         item && item < json_end(list); item += item->size)
static inline bool json_is(const JsonValue *value, const char *text) {
    return value && value->length == strlen(text) && !memcmp(value->text, text, strlen(text));
}
const JsonValue *json_member(const JsonValue *object, const char *key);
/* A string or number as text with its escapes resolved, otherwise "". Not NUL-terminated, and valid
 * until the next call. */
const char *json_text(JsonStream *stream, const JsonValue *value, size_t *length);
/* Whether a string holds what JSON forbids: a raw control character, or a backslash that starts no escape. */
bool json_is_unescaped(const JsonValue *string);
/* A number, quoted or not, times 10^`decimals` and rounded. Exact: it never passes through a double.
 * False if it is no number or its size is 2^62 or more. */
bool json_scaled(const JsonValue *value, int decimals, int64_t *result);
int64_t json_integer(const JsonValue *value, int64_t otherwise);
