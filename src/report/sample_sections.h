/* The sections of a report that come from CPU samples. They are empty without any. */
#pragma once

#include "report/section.h"

/* False if the options narrow the samples in a way that the profile cannot. */
bool check_sample_focus(Profile *profile, const ReportOptions *options, Error *error);
void build_sample_sections(Report *report);
/* The sampling section, for a terminal. */
void append_sampling_text(Buffer *out, const Report *report);
/* One line with the hottest functions, if there are any. */
void append_top_hotspots(Buffer *out, const Report *report);
