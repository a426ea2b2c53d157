#include "record/sampling/perf_ring.h"

#include "record/sampling/perf_events.h"

#include <string.h>

typedef struct {
    uint32_t ring;
    uint64_t head;
    int64_t time; /* of its next record */
} Cursor;

/* Records are made of 8-byte words, so no word is split by the ring's end. */
static const void *word_at(const PerfRing *ring, uint64_t offset) {
    return ring->data + ((ring->control->data_tail + offset) & (ring->size - 1));
}

static void release(const PerfRing *ring, uint64_t tail) {
    __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
}

/* False if the ring has no record up to `until`. */
static bool peek(const PerfRing *ring, Cursor *cursor, int64_t until) {
    uint64_t waiting = cursor->head - ring->control->data_tail;
    if (!waiting)
        return false;
    const struct perf_event_header *record = word_at(ring, 0);
    if (record->size < sizeof *record + sizeof(PerfOrigin) || record->size > waiting || record->size % 8) {
        release(ring, cursor->head);
        return false;
    }
    size_t time_at = record->type == PERF_RECORD_SAMPLE ? sizeof *record + offsetof(PerfOrigin, time)
                                                        : record->size - sizeof(int64_t);
    cursor->time = *(const int64_t *)word_at(ring, time_at);
    return cursor->time <= until;
}

static const struct perf_event_header *whole_record(const PerfRing *ring, uint64_t *room) {
    const struct perf_event_header *record = word_at(ring, 0);
    size_t before_end = (size_t)(ring->data + ring->size - (const uint8_t *)record);
    if (record->size <= before_end)
        return record;
    memcpy(room, record, before_end);
    memcpy((uint8_t *)room + before_end, ring->data, record->size - before_end);
    return (const struct perf_event_header *)room;
}

void perf_rings_drain(const PerfRings *rings, int64_t until, PerfVisitor *visit, void *context) {
    ARRAY(Cursor) cursors = {0};
    for (uint32_t id = 0; id < rings->count; id++) {
        Cursor cursor = {id, __atomic_load_n(&rings->items[id].control->data_head, __ATOMIC_ACQUIRE), 0};
        if (peek(&rings->items[id], &cursor, until))
            array_push(&cursors, cursor);
    }
    uint64_t room[(UINT16_MAX + 1) / sizeof(uint64_t)];
    while (cursors.count) {
        Cursor *next = cursors.items;
        array_each (cursor, &cursors)
            next = cursor->time < next->time ? cursor : next;
        const PerfRing *ring = &rings->items[next->ring];
        const struct perf_event_header *record = whole_record(ring, room);
        visit(context, next->ring, next->time, record);
        release(ring, ring->control->data_tail + record->size);
        if (!peek(ring, next, until))
            *next = cursors.items[--cursors.count];
    }
    array_free(&cursors);
}
