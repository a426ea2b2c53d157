/* What is on each line of the timeline: threads and GPUs, their rows, and how far each is folded. */
#pragma once

#include "dlperf/profile.h"

/* The lanes of one kind on one track. The last of the `shown` lines holds all the deeper lanes. */
typedef struct {
    RowKind kind;
    uint32_t track, first_lane, lane_count, shown;
} Row;

/* A thread or a GPU. */
typedef struct {
    char *title;
    uint32_t device;
    ARRAY(Row) rows;
    IdArray counters;
    bool folded;
} Group;

typedef struct {
    Group *group;
    Row *row;                        /* NULL for the group's heading and its counters */
    uint32_t counter;                /* or NO_ID */
    uint32_t first_lane, lane_count; /* a folded heading shows its main row; an open one has none */
} Line;

typedef struct {
    ARRAY(Group) groups;
    ARRAY(Line) lines;
} Rows;

/* Unfolds as much as leaves the GPUs' streams within the first `height` lines. */
void rows_init(Rows *rows, Profile *profile, int height);
/* For rows_init: adds the counters of sampled threads, in groups without rows where they have no events. */
void rows_add_usage(Rows *rows, Profile *profile);
void rows_free(Rows *rows);
/* Returns the line that then stands for the same row or group. */
size_t rows_toggle(Rows *rows, size_t line);
/* The line that shows the lane, unfolding its group if need be. */
size_t rows_reveal(Rows *rows, uint32_t lane);

static inline bool line_has_lane(const Line *line, uint32_t lane) {
    return lane >= line->first_lane && lane - line->first_lane < line->lane_count;
}
