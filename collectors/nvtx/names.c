#include "nvtx/names.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BUCKETS = 4096, LONGEST_CHARACTER = 4 };

typedef struct Registered {
    Text text;
    struct Registered *next;
    char bytes[];
} Registered;

/* Entries are only ever added, at the head of a chain, so neither threads nor forks need a lock. */
static Registered *_Atomic buckets[BUCKETS];

static const Text *find(const Registered *entry, Text text) {
    for (; entry; entry = entry->next)
        if (entry->text.length == text.length && !memcmp(entry->bytes, text.bytes, text.length))
            return &entry->text;
    return NULL;
}

const Text *name_register(const char *bytes) {
    Text text = text_of(bytes ? bytes : "");
    Registered *_Atomic *bucket = &buckets[text_hash(text) % BUCKETS];
    Registered *head = *bucket;
    const Text *known = find(head, text);
    if (known)
        return known;

    int saved_errno = errno;
    Registered *added = calloc(1, sizeof *added + text.length + 1);
    if (added) {
        added->text = (Text){memcpy(added->bytes, text.bytes, text.length), text.length};
        added->next = head;
        while (!known && !atomic_compare_exchange_strong(bucket, &added->next, added))
            known = find(added->next, text);
        if (known)
            free(added);
        else
            known = &added->text;
    }
    errno = saved_errno;
    return known;
}

/* Not wcstombs, whose result depends on the workload's locale. */
const char *name_from_wide(NarrowName *narrow, const wchar_t *wide) {
    static const uint8_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    char *out = narrow->bytes;
    for (; wide && *wide && out + LONGEST_CHARACTER < narrow->bytes + sizeof narrow->bytes; wide++) {
        uint32_t character = (uint32_t)*wide;
        if (character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
            character = 0xfffd;
        int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
        *out++ = (char)(lead_bits[trailing] | character >> 6 * trailing);
        while (trailing--)
            *out++ = (char)(0x80 | (character >> 6 * trailing & 0x3f));
    }
    *out = '\0';
    return narrow->bytes;
}
