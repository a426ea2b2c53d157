#include "record/sampling/remote_memory.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

void remote_begin(RemoteMemory *memory, uint32_t pid) {
    memory->pid = pid;
    memory->failure = 0;
    memory->loaded = 0;
}

bool remote_gather(RemoteMemory *memory, const uint64_t *addresses, size_t count, size_t size, void *bytes) {
    struct iovec local = {bytes, count * size}, *remote = memory_new(count, sizeof *remote);
    for (size_t i = 0; i < count; i++)
        remote[i] = (struct iovec){(void *)addresses[i], size};
    if (!memory->failure) {
        ssize_t received = process_vm_readv((pid_t)memory->pid, &local, 1, remote, count, 0);
        memory->failure = received < 0 ? errno : (size_t)received < local.iov_len ? EFAULT : 0;
    }
    free(remote);
    return !memory->failure;
}

static const uint8_t *load_page(RemoteMemory *memory, uint64_t start) {
    for (size_t i = 0; i < MIN(memory->loaded, REMOTE_PAGES); i++)
        if (memory->starts[i] == start)
            return memory->pages[i];
    size_t slot = memory->loaded++ % REMOTE_PAGES;
    memory->starts[slot] = start;
    remote_gather(memory, &start, 1, REMOTE_PAGE, memory->pages[slot]);
    return memory->pages[slot];
}

bool remote_read(RemoteMemory *memory, uint64_t address, void *bytes, size_t size) {
    for (size_t done = 0; done < size && !memory->failure;) {
        size_t offset = (address + done) % REMOTE_PAGE, part = MIN(size - done, REMOTE_PAGE - offset);
        memcpy((uint8_t *)bytes + done, load_page(memory, address + done - offset) + offset, part);
        done += part;
    }
    if (memory->failure)
        memset(bytes, 0, size);
    return !memory->failure;
}

uint64_t remote_number(RemoteMemory *memory, uint64_t address, size_t size) {
    uint64_t value = 0; /* little-endian */
    remote_read(memory, address, &value, size);
    return value;
}
