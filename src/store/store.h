/* The profile file: writing it, opening it, and the queries that only src/profile needs. */
#pragma once

#include "analysis/analysis.h"
#include "dlperf/iterations.h"
#include "dlperf/query.h"
#include "store/tile.h"

enum { STORE_APPLICATION_ID = 0x444c5046 /* "DLPF" */, STORE_FORMAT_VERSION = 1 };

/* `path` is an empty file. `name` is for messages. */
bool store_write(const Analysis *analysis, const char *path, const char *name, Error *error);

/* True for a profile, even a damaged one, so that store_open can say what is wrong with it. */
bool store_recognises(const char *path);
Profile *store_open(const char *path, Error *error);

/* Adds what the profile's readers gave to an initialised trace, as its input `trace->input`, with times on
 * the source's own clock. The caller finishes the trace, and may analyse it again. */
bool store_read_trace(Profile *profile, Trace *trace, Error *error);

/* Over the whole profile. */
Totals store_totals(Profile *profile, bool layers_only);
Totals store_device_totals(Profile *profile);
StatisticArray store_statistics(Profile *profile, StatisticGroup group);
/* A bit for each kind of row with a name that holds `text`, in any case. All, if there are so many names
 * that the events may well be quicker to search. It can be interrupted. */
uint32_t store_rows_naming(Profile *profile, const char *text);
/* Fills the laps of the series' loop and process. */
void store_laps(Profile *profile, Series *series);
/* False where the pyramid has no tile, which means that few events overlap it. */
bool store_tile(Profile *profile, uint32_t lane, int level, int64_t position, Bucket buckets[TILE_BUCKETS]);
/* The highest value in each bucket, or -1 before the counter has one. */
void store_counter_peaks(Profile *profile, uint32_t counter, int level, int64_t position,
                         int64_t peaks[TILE_BUCKETS]);
