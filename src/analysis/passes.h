/* The steps of analyse(), in the order in which they run. Each relies on those before it. */
#pragma once

#include "analysis/analysis.h"

void nest_host_events(Analysis *analysis);
void join_launches(Analysis *analysis);
/* Adds a range for each iteration of the loops that it finds, which renumbers the events. */
void infer_loops(Analysis *analysis, const Rules *rules);
/* Labels every event, and finds the layers, predict calls and iterations. */
void attribute_events(Analysis *analysis, const Rules *rules);
/* Numbers the scopes, and brings loop-less threads and GPU work into the iterations. */
void connect_scopes(Analysis *analysis);
void pack_lanes(Analysis *analysis);
/* Measures the scopes, and sums up the networks and loops. */
void measure_scopes(Analysis *analysis, const Rules *rules);
void outline_profile(Analysis *analysis);
/* Needs the totals. */
void credit_flops(Analysis *analysis);
void check_merged_ranks(Analysis *analysis);
/* After the totals, whose layers it may replace. */
void add_stated_layers(Analysis *analysis, const Rules *rules);
/* Gives idle time its causes, and makes the findings. Needs the totals. */
void diagnose(Analysis *analysis, const Rules *rules);

typedef ARRAY(Event) EventArray;

void insert_events(Analysis *analysis, EventArray *added);

typedef struct {
    size_t first, end;
} Slice;

/* Call again whenever events are renumbered. */
void index_launches(Analysis *analysis);
/* The entries of `launches` made during a host event. */
Slice launches_during(const Analysis *analysis, uint32_t event);
