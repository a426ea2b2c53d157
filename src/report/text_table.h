/* Tables and bars as text. Bars use distinct glyphs and no colour, so they survive a log file. */
#pragma once

#include "report/section.h"

/* What ends a name that was cut, in this locale. */
const char *cut_mark(void);
/* A line with a bar of up to CPU_PART_COUNT parts, and their shares. The last part is idle time. */
void append_breakdown(Buffer *out, const int64_t *parts, const char *const *names, int count);
/* Without the title. It needs at least one row. */
void append_text_table(Buffer *out, const Section *section, size_t rows, int width);
