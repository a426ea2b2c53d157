#include "base/arena.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 1 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    _Alignas(8) char bytes[];
} ArenaBlock;

void *arena_new(Arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (!arena->blocks || size > arena->capacity - arena->used) {
        size_t usual = CLAMP(arena->capacity * 2, FIRST_BLOCK_SIZE, LARGEST_BLOCK_SIZE);
        arena->capacity = MAX(size, usual);
        arena->used = 0;
        ArenaBlock *block = memory_new(1, sizeof *block + arena->capacity);
        block->older = arena->blocks;
        arena->blocks = block;
    }
    arena->used += size;
    return arena->blocks->bytes + arena->used - size;
}

char *arena_copy(Arena *arena, const void *bytes, size_t length) {
    char *copy = arena_new(arena, length + 1);
    if (length)
        memcpy(copy, bytes, length);
    return copy;
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *older = arena->blocks->older;
        free(arena->blocks);
        arena->blocks = older;
    }
    *arena = (Arena){0};
}
