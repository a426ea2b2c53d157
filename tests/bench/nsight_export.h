#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Writes the made-up job into a new file, in the tables of Nsight Systems. Prints any error. */
bool write_nsight_export(const char *path, int64_t events);
