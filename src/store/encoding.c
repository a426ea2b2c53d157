#include "store/encoding.h"

#include <string.h>

static uint64_t zigzag(int64_t value) {
    return value < 0 ? (uint64_t)-value * 2 - 1 : (uint64_t)value * 2;
}

static int64_t unzigzag(int64_t value) {
    return value & 1 ? -(value + 1) / 2 : value / 2;
}

/* Bounded, so that arithmetic on what a damaged file holds cannot overflow. */
static int64_t read_number(ByteReader *in) {
    uint64_t value = read_varint(in);
    in->failed |= value > INT64_MAX / 16;
    return in->failed ? 0 : (int64_t)value;
}

/* Links: the parent's place; the GPU work's count, total, start and span; the children's time; the
 * callee's place. A place is lane + 1 (0 for none) and a start. Starts are zigzag offsets from the
 * event's own. Trailing zeros are left out, which for most events is all but the parent. */

static void encode_place(Buffer *out, Place place, int64_t base) {
    buffer_append_varint(out, (uint32_t)(place.lane + 1));
    buffer_append_varint(out, place.lane == NO_ID ? 0 : zigzag(place.start - base));
}

void encode_links(Buffer *out, const StoredEvent *event) {
    size_t before = out->count;
    encode_place(out, event->parent, event->start);
    if (event->work.operations || event->children_ns || event->callee.lane != NO_ID) {
        buffer_append_varint(out, (uint64_t)event->work.operations);
        buffer_append_varint(out, (uint64_t)event->work.total_ns);
        buffer_append_varint(out, event->work.operations ? zigzag(event->work.start - event->start) : 0);
        buffer_append_varint(out, (uint64_t)(event->work.end - event->work.start));
        buffer_append_varint(out, (uint64_t)event->children_ns);
        encode_place(out, event->callee, event->start);
    }
    while (out->count > before && !*array_last(out))
        out->count--;
}

static int64_t read_optional(ByteReader *in) {
    return in->next == in->end ? 0 : read_number(in);
}

static Place decode_place(ByteReader *in, int64_t base, size_t lane_count) {
    int64_t lane = read_optional(in);
    in->failed |= lane > (int64_t)lane_count;
    return (Place){(uint32_t)(lane - 1), base + unzigzag(read_optional(in))};
}

bool decode_links(ByteReader in, size_t lane_count, StoredEvent *event) {
    event->parent = decode_place(&in, event->start, lane_count);
    event->work.operations = read_optional(&in);
    event->work.total_ns = read_optional(&in);
    event->work.start = unzigzag(read_optional(&in)) + (event->work.operations ? event->start : 0);
    event->work.end = event->work.start + read_optional(&in);
    event->children_ns = read_optional(&in);
    event->callee = decode_place(&in, event->start, lane_count);
    return !in.failed;
}

/* Buckets: runs of equal ones. A run is (length - 1) << 3 | several << 2 | begins << 1 | occupied,
 * and if occupied, the label, the idle share and, if several, the largest's share. */

void encode_buckets(Buffer *out, const Bucket buckets[TILE_BUCKETS]) {
    for (int first = 0, next = 1; first < TILE_BUCKETS; first = next++) {
        const Bucket *bucket = &buckets[first];
        while (next < TILE_BUCKETS && !memcmp(&buckets[next], bucket, sizeof *bucket))
            next++;
        buffer_append_varint(out, (uint64_t)((next - first - 1) << 3 | bucket->several << 2 |
                                             bucket->begins << 1 | (bucket->label != NO_ID)));
        if (bucket->label == NO_ID)
            continue;
        buffer_append_varint(out, bucket->label);
        buffer_append_varint(out, FULL_SHARE - bucket->busy);
        if (bucket->several)
            buffer_append_varint(out, bucket->largest);
    }
}

bool decode_buckets(ByteReader in, Bucket buckets[TILE_BUCKETS]) {
    for (int64_t filled = 0; filled < TILE_BUCKETS;) {
        int64_t run = read_number(&in), end = filled + (run >> 3) + 1;
        Bucket bucket = {.label = NO_ID, .begins = run & 2, .several = run & 4};
        if (run & 1) {
            bucket.label = (uint32_t)read_number(&in);
            bucket.busy = (uint8_t)(FULL_SHARE - read_number(&in));
            bucket.largest = bucket.several ? (uint8_t)read_number(&in) : bucket.busy;
        }
        if (in.failed || end > TILE_BUCKETS)
            return false;
        while (filled < end)
            buckets[filled++] = bucket;
    }
    return true;
}

/* An account block: the four running sums, then for each piece the gap before it and
 * duration << 2 | part. */

void encode_account_block(Buffer *out, const Span *pieces, size_t count, Account *sums) {
    for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
        buffer_append_varint(out, (uint64_t)sums->ns[part]);
    for (size_t i = 0; i < count; i++) {
        int64_t duration = pieces[i].end - pieces[i].start;
        buffer_append_varint(out, (uint64_t)(i ? pieces[i].start - pieces[i - 1].end : 0));
        buffer_append_varint(out, (uint64_t)duration << 2 | pieces[i].part);
        sums->ns[pieces[i].part] += duration;
    }
}

bool decode_account_until(ByteReader in, int64_t block_start, int64_t time, Account *sums) {
    for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
        sums->ns[part] = read_number(&in);
    for (int64_t now = block_start; now < time && in.next != in.end && !in.failed;) {
        now += read_number(&in);
        int64_t piece = read_number(&in);
        sums->ns[piece & 3] += overlap(now, now + (piece >> 2), 0, time);
        now += piece >> 2;
    }
    return !in.failed;
}
