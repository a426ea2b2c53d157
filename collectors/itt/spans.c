#include "itt/spans.h"

#include "core/process_file.h"
#include "core/text.h"

#include <errno.h>
#include <stdatomic.h>

/* A key lies within PROBES slots of its home. Pages that no key has touched cost nothing. */
enum { SLOTS = 1 << 14, PROBES = 32 };

static _Atomic uint64_t keys[SLOTS + PROBES];
static Span spans[SLOTS + PROBES];

uint64_t span_key(SpanKind kind, const void *domain, IttId id) {
    uint64_t hash = text_mix(text_mix(0, kind + 1), (uintptr_t)domain);
    for (int i = 0; i < 3; i++)
        hash = text_mix(hash, id.words[i]);
    return hash ? hash : 1;
}

/* -1 if none of the key's slots holds `wanted`. */
static int find(uint64_t key, uint64_t wanted) {
    int home = (int)(key % SLOTS);
    for (int slot = home; slot < home + PROBES; slot++)
        if (keys[slot] == wanted)
            return slot;
    return -1;
}

Span *span_open(uint64_t key) {
    if (find(key, key) >= 0)
        return NULL;
    for (int slot; (slot = find(key, 0)) >= 0;)
        if (atomic_compare_exchange_strong(&keys[slot], &(uint64_t){0}, key))
            return &spans[slot];
    int saved_errno = errno;
    process_file_count_lost_event();
    errno = saved_errno;
    return NULL;
}

bool span_close(uint64_t key, Span *closed) {
    int slot = find(key, key);
    if (slot < 0)
        return false;
    *closed = spans[slot];
    return atomic_compare_exchange_strong(&keys[slot], &key, 0);
}
