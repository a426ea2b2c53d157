#include "cupti/takeover.h"

#include <stdint.h>

static _Atomic int64_t deliveries, deliveries_before_last_call = -1;
static _Thread_local int64_t deliveries_at_entry = -1;

void takeover_note_delivery(void) {
    deliveries++;
}

void takeover_note_call(bool is_entry) {
    if (is_entry)
        deliveries_at_entry = deliveries;
    else
        deliveries_before_last_call = deliveries_at_entry;
}

bool takeover_record_is_due(void) {
    return deliveries_before_last_call == deliveries;
}
