/* The report's findings, what became of the other rules, and the causes of idle time. */
#pragma once

#include "report/section.h"

void build_findings(Report *report);
/* For people, as text or Markdown, without the title. */
void append_findings(Buffer *out, const Report *report, bool markdown);
/* One line for each of the first `most`. */
void append_top_findings(Buffer *out, Profile *profile, size_t most);
