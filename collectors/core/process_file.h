/* This process image's file in the spool folder. No descriptor stays open, since workloads close and
 * reuse descriptors that they do not own. */
#pragma once

#include "dlperf/spool.h"

#include <stdbool.h>
#include <stddef.h>

/* False unless `path` is absolute. */
bool process_file_set_folder(const char *path);
/* Creates the file on first use. NULL if that failed. */
SpoolProcess *process_file_header(void);
/* Maps a new chunk of at least `size` bytes. After one failure there are no more, so that the spool has
 * an end rather than holes. */
SpoolChunk *process_file_new_chunk(size_t size, uint32_t writer, uint32_t thread);
void process_file_count_lost_event(void);
/* For a forked child, which gets a file of its own with its first event. */
void process_file_forget(void);
