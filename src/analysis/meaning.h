/* What an event's name says about it. Worked out once for each distinct name. */
#pragma once

#include "analysis/rules.h"
#include "trace/trace.h"

typedef struct {
    StringId name; /* what its totals go under */
    StringId title;
    RowKind row;
    Category category;
    uint32_t part;
    /* Each of these names is 0 unless the event can be that thing. */
    StringId network, loop, layer_name, layer_type;
    LayerSource source;
    StringId shapes; /* of a library call that states them, with its FLOPs if they follow */
    int64_t flops;
    StringId provider;
    bool has_parameters;
    int64_t parameters;
    bool is_iteration; /* then `loop` names its loop if no loop range is around it */
    bool needs_loop_range;
    bool excludes_networks; /* a loss or the backward pass: nothing in it is a predict function */
    bool in_engine_domain;
    Phase phase;              /* where the name alone tells it */
    StringId forward_network; /* of a backward annotation */
} Meaning;

typedef struct {
    Trace *trace;
    const Rules *rules;
    Pool keys;
    ARRAY(const Meaning *) known;
    Arena arena;
} Meanings;

/* Valid until the meanings are freed. */
const Meaning *meaning_of(Meanings *meanings, const Event *event);
void meanings_free(Meanings *meanings);

/* For the readers of names. A type of 0 is the name itself. */
void make_layer(const Meanings *meanings, Meaning *meaning, LayerSource source, StringId name, StringId type);
void read_layer_annotation(const Meanings *meanings, Meaning *meaning, const char *text);
