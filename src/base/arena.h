/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

typedef struct {
    struct ArenaBlock *blocks;
    size_t used, capacity; /* of the newest block */
} Arena;

/* Zeroed and 8-byte aligned. */
void *arena_new(Arena *arena, size_t size);
/* A copy followed by a NUL. */
char *arena_copy(Arena *arena, const void *bytes, size_t length);
void arena_free(Arena *arena);
