#include "itt/handles.h"

#include "nvtx/names.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { BUCKETS = 4096, MOST_EVENTS = 1 << 14, LONGEST_EVENT_NAME = 1023 };

typedef struct Handles {
    const Text *name;
    IttDomain domain;
    IttString string;
    _Atomic int event;
    struct Handles *next;
} Handles;

/* Entries are only ever added, at the head of a chain, so neither threads nor forks need a lock. */
static Handles *_Atomic buckets[BUCKETS];
static const Text *_Atomic event_names[MOST_EVENTS];

static Handles *find(Handles *entry, const Text *name) {
    while (entry && entry->name != name)
        entry = entry->next;
    return entry;
}

/* LLVM's and Intel's OpenMP make a domain for each parallel region and barrier, and a frame of each pass.
 * Those would be taken for the program's iterations. */
static bool is_openmp_domain(const Text *name) {
    return strstr(name->bytes, "$omp$");
}

static Handles *handles_of(const char *bytes) {
    const Text *name = bytes ? name_register(bytes) : NULL;
    if (!name)
        return NULL;
    Handles *_Atomic *bucket = &buckets[text_hash(*name) % BUCKETS];
    Handles *head = *bucket, *known = find(head, name);
    if (known)
        return known;

    int saved_errno = errno;
    Handles *added = malloc(sizeof *added);
    if (added) {
        *added = (Handles){name,
                           {!is_openmp_domain(name), name->bytes, .collectors_own = name},
                           {name->bytes, .collectors_own = name},
                           .next = head};
        while (!known && !atomic_compare_exchange_strong(bucket, &added->next, added))
            known = find(added->next, name);
        if (known)
            free(added);
        else
            known = added;
    }
    errno = saved_errno;
    return known;
}

IttDomain *itt_domain_create(const char *name) {
    Handles *handles = handles_of(name);
    return handles ? &handles->domain : NULL;
}

IttString *itt_string_create(const char *text) {
    Handles *handles = handles_of(text);
    return handles ? &handles->string : NULL;
}

static const Text *registered(const void **cache, const char *bytes) {
    const Text *name = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
    if (!name) {
        name = name_register(bytes);
        __atomic_store_n(cache, name, __ATOMIC_RELEASE);
    }
    return name;
}

/* An empty name is the default domain, as in NVTX. */
const Text *itt_domain_name(IttDomain *domain) {
    const Text *name = domain ? registered(&domain->collectors_own, domain->name) : NULL;
    return name && name->length ? name : NULL;
}

Text itt_string_text(IttString *string) {
    return name_of_handle(string ? registered(&string->collectors_own, string->text) : NULL);
}

int itt_event_create(const char *name, int length) {
    static _Atomic int last_event;
    char terminated[LONGEST_EVENT_NAME + 1] = "";
    if (name && length > 0)
        memcpy(terminated, name, strnlen(name, length < LONGEST_EVENT_NAME ? length : LONGEST_EVENT_NAME));
    Handles *handles = handles_of(terminated);
    if (!handles)
        return 0;
    int event = handles->event || last_event >= MOST_EVENTS ? MOST_EVENTS : ++last_event;
    if (event < MOST_EVENTS) {
        event_names[event] = handles->name;
        atomic_compare_exchange_strong(&handles->event, &(int){0}, event);
    }
    return handles->event;
}

const Text *itt_event_name(int event) {
    return event > 0 && event < MOST_EVENTS ? event_names[event] : NULL;
}
