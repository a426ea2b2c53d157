/* Ties PyTorch's backward nodes to the forward operators that made them, by sequence number. */
#pragma once

#include "analysis/analysis.h"

/* Takes the counters out of names such as "aten::mm, seq = 7, op_id = 9", and keeps the sequence number as
 * the event's. Without this every such event would need a label of its own. */
void strip_operator_counters(Trace *trace, const Rules *rules);

typedef struct {
    uint32_t node, forward; /* events */
} SequenceLink;

typedef ARRAY(SequenceLink) SequenceLinks;

SequenceLinks link_sequences(const Analysis *analysis);
/* NO_ID if the node's operator is not in the trace. */
uint32_t forward_of(const SequenceLinks *links, uint32_t node);

static inline bool is_backward_node(const Event *event) {
    return event->flags & FLAG_SEQUENCED && event->correlation >> SEQUENCE_BITS;
}
