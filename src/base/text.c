#include "base/text.h"

#include <langinfo.h>
#include <string.h>
#include <wchar.h>

uint32_t utf8_next(const char **text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)*text;
    if (!bytes[0])
        return 0;
    ++*text;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return REPLACEMENT_CHARACTER;

    int extra = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t character = bytes[0] & (0x3fU >> extra);
    for (int i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    if (character < least[extra] || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
        return REPLACEMENT_CHARACTER;
    *text += extra;
    return character;
}

void utf8_append(Buffer *buffer, uint32_t character) {
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int extra = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    array_push(buffer, (char)(lead[extra] | character >> (6 * extra)));
    while (extra--)
        array_push(buffer, (char)(0x80 | (character >> (6 * extra) & 0x3f)));
}

bool character_is_unsafe(uint32_t c) {
    /* glibc calls the bidirectional controls printable, so they are listed. */
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

uint32_t text_next_safe(const char **text) {
    for (;;) {
        uint32_t character = utf8_next(text);
        if (character >= '\t' && character <= '\r')
            return ' ';
        if (!character || !character_is_unsafe(character))
            return character;
    }
}

int character_width(uint32_t character) {
    int width = character < 0x80 ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int text_width(const char *text) {
    int width = 0;
    for (uint32_t character; (character = text_next_safe(&text));)
        width += character_width(character);
    return width;
}

void text_append_safe(Buffer *buffer, const char *text) {
    for (uint32_t character; (character = text_next_safe(&text));)
        utf8_append(buffer, character);
}

void text_append_json(Buffer *out, const char *text) {
    array_push(out, '"');
    for (uint32_t character; (character = utf8_next(&text));) {
        if (character == '"' || character == '\\')
            array_push(out, '\\');
        if (character_is_unsafe(character))
            buffer_printf(out, "\\u%04x", (unsigned)character);
        else
            utf8_append(out, character);
    }
    array_push(out, '"');
}

int text_append_clipped(Buffer *buffer, const char *text, int width, const char *cut_mark) {
    int mark_width = text_width(cut_mark);
    bool marked = width > mark_width && text_width(text) > width;
    int room = marked ? width - mark_width : width, used = 0;
    for (uint32_t character; (character = text_next_safe(&text));) {
        if (used + character_width(character) > room)
            break;
        used += character_width(character);
        utf8_append(buffer, character);
    }
    if (marked)
        buffer_append_string(buffer, cut_mark);
    return marked ? used + mark_width : used;
}

const char *text_after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) ? NULL : text + length;
}

bool locale_is_utf8(void) {
    return !strcmp(nl_langinfo(CODESET), "UTF-8");
}
