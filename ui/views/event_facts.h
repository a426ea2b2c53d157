#pragma once

#include "dlperf/profile.h"
#include "widgets/facts.h"

/* What an event is called in a row: short, and with its number if it is an iteration. */
void append_event_title(Buffer *out, Profile *profile, const StoredEvent *event);
/* Most useful first. The first is what kind of event it is, and the last its whole name. */
Facts event_facts(Profile *profile, const StoredEvent *event);
/* Grid, block, registers, bytes and shapes, whichever the label has. */
void add_detail_facts(Facts *facts, Profile *profile, const Label *label, int64_t duration_ns);
