/* Turns scanned JSON values into text and numbers. */
#include "base/text.h"
#include "import/json.h"

#include <ctype.h>
#include <endian.h>

const JsonValue *json_member(const JsonValue *object, const char *key) {
    if (object && object->type == JSON_OBJECT)
        for (const JsonValue *at = json_first(object); at < json_end(object); at = json_next_key(at))
            if (json_is(at, key))
                return at + 1;
    return NULL;
}

/* Reads \uXXXX and advances past it. */
static bool read_code_unit(const char **at, const char *end, uint32_t *unit) {
    const char *text = *at;
    if (end - text < 6 || text[0] != '\\' || text[1] != 'u')
        return false;
    *unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!isxdigit((unsigned char)text[i]))
            return false;
        *unit = *unit << 4 | (uint32_t)(text[i] <= '9' ? text[i] - '0' : (text[i] | 32) - 'a' + 10);
    }
    *at += 6;
    return true;
}

static uint32_t finish_character(uint32_t unit, const char **at, const char *end) {
    const char *after = *at;
    uint32_t low;
    if (unit >> 10 == 0xd800 >> 10 && read_code_unit(&after, end, &low) && low >> 10 == 0xdc00 >> 10) {
        *at = after;
        return 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
    }
    return !unit || unit >> 11 == 0xd800 >> 11 ? REPLACEMENT_CHARACTER : unit;
}

static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";

static bool has_stray_backslash(const JsonValue *string) {
    uint32_t unit;
    for (const char *at = string->text, *end = at + string->length; at < end;) {
        if (*at != '\\')
            at++;
        else if (memchr(written, at[1], sizeof written - 1))
            at += 2;
        else if (!read_code_unit(&at, end, &unit))
            return true;
    }
    return false;
}

bool json_is_unescaped(const JsonValue *string) {
    for (uint32_t i = 0; i < string->length; i++)
        if ((unsigned char)string->text[i] < ' ')
            return true;
    return string->escaped && has_stray_backslash(string);
}

static void unescape(Buffer *out, const char *at, const char *end) {
    while (at < end) {
        uint32_t unit;
        const char *known = *at == '\\' ? memchr(written, at[1], sizeof written - 1) : NULL;
        if (known) {
            array_push(out, meant[known - written]);
            at += 2;
        } else if (read_code_unit(&at, end, &unit)) {
            utf8_append(out, finish_character(unit, &at, end));
        } else {
            array_push(out, *at++);
        }
    }
}

const char *json_text(JsonStream *stream, const JsonValue *value, size_t *length) {
    *length = 0;
    if (!value || (value->type != JSON_STRING && value->type != JSON_NUMBER))
        return "";
    /* One backslash that starts no escape shows that none does: C:\temp\data holds no tab. */
    if (!value->escaped || has_stray_backslash(value)) {
        *length = value->length;
        return value->text;
    }
    stream->unescaped.count = 0;
    unescape(&stream->unescaped, value->text, value->text + value->length);
    *length = stream->unescaped.count;
    return buffer_text(&stream->unescaped);
}

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

static bool read_exponent(const char *at, const char *end, int64_t *exponent) {
    *exponent = 0;
    if (at == end)
        return true;
    if ((*at++ | 32) != 'e' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end; at++)
        *exponent = MIN(*exponent * 10 + (*at - '0'), 1000);
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

/* The value of the next eight bytes, if all are digits. */
static bool read_eight_digits(const char *at, uint64_t *value) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ 0x3030303030303030U;
    if ((word | (word + 0x7676767676767676U)) & 0x8080808080808080U)
        return false;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
    *value = (uint32_t)(word * 10000 + (word >> 32));
    return true;
}

/* Nearly every number is a few digits with no more decimals than are wanted. */
static bool read_plain_number(const JsonValue *value, int decimals, int64_t *result) {
    enum { SAFE_DIGITS = 19 }; /* that fit in 64 unsigned bits */
    const char *at = value->text, *end = at + value->length;
    uint64_t size = 0;
    for (uint64_t eight; end - at >= 8 && read_eight_digits(at, &eight); at += 8)
        size = size * 100000000 + eight;
    for (; at < end && (unsigned)(*at - '0') < 10; at++)
        size = size * 10 + (unsigned)(*at - '0');
    if (at == value->text || at - value->text + decimals > SAFE_DIGITS || decimals < 0)
        return false;
    bool has_point = at < end && *at == '.';
    for (at += has_point; decimals; decimals--) {
        bool is_digit = has_point && at < end && (unsigned)(*at - '0') < 10;
        size = size * 10 + (is_digit ? (unsigned)(*at++ - '0') : 0);
    }
    if (at != end || size >= ((uint64_t)1 << 62) - 20)
        return false;
    *result = (int64_t)size;
    return true;
}

bool json_scaled(const JsonValue *value, int decimals, int64_t *result) {
    if (!value || (value->type != JSON_NUMBER && value->type != JSON_STRING) || !value->length)
        return false;
    if (read_plain_number(value, decimals, result))
        return true;
    bool negative = *value->text == '-';
    const char *digits = value->text + negative, *end = value->text + value->length;
    const char *point = skip_digits(digits, end);
    const char *digits_end = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
    int64_t exponent;
    if (point == digits || !read_exponent(digits_end, end, &exponent))
        return false;

    const int64_t limit = ((int64_t)1 << 62) / 10 - 1;
    int64_t size = 0, whole_digits = (point - digits) + exponent + decimals;
    for (const char *at = digits; whole_digits >= 0; whole_digits--) {
        at += at == point && at < digits_end;
        int digit = at < digits_end ? *at++ - '0' : 0;
        if (whole_digits && size > limit)
            return false;
        size = whole_digits ? size * 10 + digit : size + (digit >= 5);
    }
    *result = negative ? -size : size;
    return true;
}

int64_t json_integer(const JsonValue *value, int64_t otherwise) {
    int64_t result;
    return json_scaled(value, 0, &result) ? result : otherwise;
}
