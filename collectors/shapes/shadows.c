#include "shapes/shadows.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKETS = 4093 };

typedef struct Entry {
    const void *descriptor;
    struct Entry *next;
    Shadow shadow;
} Entry;

static Entry *buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

static Entry **link_to(const void *descriptor) {
    Entry **link = &buckets[(uintptr_t)descriptor % BUCKETS];
    while (*link && (*link)->descriptor != descriptor)
        link = &(*link)->next;
    return link;
}

Shadow shadow_of(const void *descriptor) {
    take_lock();
    const Entry *entry = *link_to(descriptor);
    Shadow shadow = entry ? entry->shadow : (Shadow){0};
    release_lock();
    return shadow;
}

void shadow_set(const void *descriptor, const Shadow *shadow) {
    take_lock();
    Entry **link = link_to(descriptor);
    if (!*link)
        *link = calloc(1, sizeof **link);
    if (*link)
        **link = (Entry){descriptor, (*link)->next, *shadow};
    release_lock();
}

void shadow_forget(const void *descriptor) {
    take_lock();
    Entry **link = link_to(descriptor), *entry = *link;
    if (entry)
        *link = entry->next;
    release_lock();
    free(entry);
}
