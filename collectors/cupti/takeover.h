/* Notices when the workload, as torch.profiler does, registers buffer callbacks of its own. CUPTI tells
 * nobody. But our subscription survives, so we still hear of calls whose records then never arrive. Only
 * synchronising calls are watched: they are slow anyway, and nearly every program makes them. */
#pragma once

#include <stdbool.h>

void takeover_note_delivery(void);
void takeover_note_call(bool is_entry);
/* Whether a call has returned with no buffer delivered since it began. After a forced flush, that means
 * its record went elsewhere. */
bool takeover_record_is_due(void);
