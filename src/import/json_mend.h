/* Writers that paste names into JSON without escaping them leave text whose quotes do not pair up. */
#pragma once

#include "base/buffer.h"

enum { JSON_LONGEST_MENDED = 256 << 10 };

/* Rewrites the damaged value at `text` as JSON, into `out`. `end` is at or before the text's NUL padding.
 * Returns where the value ended, or NULL if its meaning is not clear. */
const char *json_mend(const char *text, const char *end, bool is_member, Buffer *out);
