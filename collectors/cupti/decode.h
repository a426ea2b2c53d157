#pragma once

#include "cupti/library.h"

/* Copies the records of a completed activity buffer, and the names they point to, into the spool.
 * Returns how many it could not read; the remainder of a buffer counts as one. */
uint64_t cupti_decode(const Cupti *cupti, uint8_t *buffer, size_t size);
