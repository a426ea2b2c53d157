/* Turns one process's CUPTI records into events. A zeroed one is ready. */
#pragma once

#include "import/spool_clock.h"
#include "import/spool_graphs.h"

typedef struct {
    uint32_t ordinal, id;
    bool visible;
} KnownDevice;

typedef struct {
    uint32_t context, ordinal;
} KnownContext;

typedef struct {
    SpoolClock clock;
    GraphReader graphs;
    ARRAY(KnownDevice) devices;
    ARRAY(KnownContext) contexts; /* those that did work */
    IdArray runtime_correlations; /* sorted */
    IdArray window_correlations;  /* of the calls within a capture window that ended; sorted */
    Pool raw_names;               /* StringIds as recorded, which index `shown_names` */
    IdArray shown_names;
} CuptiReader;

/* Records come in any order, so a first pass over the file gathers what the others depend on. */
void cupti_survey(CuptiReader *cupti, ProcessReader *reader);
void cupti_read(CuptiReader *cupti, ProcessReader *reader, const SpoolRecord *record);
void cupti_reader_free(CuptiReader *cupti);
