#pragma once

#include "analysis/findings/inquiry.h"

typedef struct {
    int64_t start, end; /* the waiting part of a collective */
    uint32_t event, device, late_device;
} PeerWait;

typedef struct {
    ARRAY(PeerWait) waits;  /* by wait_by_start */
    size_t matched;         /* collectives found on several devices */
    uint32_t late, waiting; /* devices; NO_ID unless one is late by enough to matter */
} Stragglers;

Stragglers find_stragglers(const Inquiry *inquiry);
int wait_by_start(const void *left, const void *right);
