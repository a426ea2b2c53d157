/* Names come from traces and cannot be trusted. Everything shown to a person passes through here. */
#pragma once

#include "base/buffer.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* Decodes one character and advances. A malformed byte gives REPLACEMENT_CHARACTER; the end gives 0. */
uint32_t utf8_next(const char **text);
void utf8_append(Buffer *buffer, uint32_t character);

/* Controls, escapes and bidirectional overrides: what could move the cursor or disguise other text. */
bool character_is_unsafe(uint32_t character);
/* Like utf8_next, but white-space controls become spaces and other unsafe characters are skipped. */
uint32_t text_next_safe(const char **text);
/* Columns on a terminal: 0, 1 or 2. */
int character_width(uint32_t character);

int text_width(const char *text);
void text_append_safe(Buffer *buffer, const char *text);
/* In quotes. Unsafe characters are escaped and not dropped: a parser gets the exact name, a terminal nothing
 * harmful. */
void text_append_json(Buffer *out, const char *text);
/* Appends at most `width` columns, ending in `cut_mark` if some were left out. Returns the columns used. */
int text_append_clipped(Buffer *buffer, const char *text, int width, const char *cut_mark);

/* What follows `prefix`, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool locale_is_utf8(void);

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}
