/* Reads another process's memory without stopping it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REMOTE_PAGE = 4096, REMOTE_PAGES = 16 };

/* Whole pages are kept, so that neighbours cost one system call and are from one moment. */
typedef struct {
    uint32_t pid;
    int failure; /* the first errno */
    size_t loaded;
    uint64_t starts[REMOTE_PAGES];
    uint8_t pages[REMOTE_PAGES][REMOTE_PAGE];
} RemoteMemory;

/* Forgets the pages and the failure. */
void remote_begin(RemoteMemory *memory, uint32_t pid);
/* After a failure these give zeros. */
bool remote_read(RemoteMemory *memory, uint64_t address, void *bytes, size_t size);
uint64_t remote_number(RemoteMemory *memory, uint64_t address, size_t size);

static inline uint64_t remote_pointer(RemoteMemory *memory, uint64_t address) {
    return remote_number(memory, address, sizeof(uint64_t));
}

/* Reads `size` bytes at each of up to 1024 addresses, in one system call. */
bool remote_gather(RemoteMemory *memory, const uint64_t *addresses, size_t count, size_t size, void *bytes);
