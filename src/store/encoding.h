/* The blobs of the event, tile and account tables. Decoders return false on damage. */
#pragma once

#include "analysis/account.h"
#include "base/buffer.h"
#include "dlperf/query.h"
#include "store/tile.h"

void encode_links(Buffer *out, const StoredEvent *event);
/* The event's start must be set. */
bool decode_links(ByteReader in, size_t lane_count, StoredEvent *event);

void encode_buckets(Buffer *out, const Bucket buckets[TILE_BUCKETS]);
bool decode_buckets(ByteReader in, Bucket buckets[TILE_BUCKETS]);

/* `sums` holds the time before the first piece, and is advanced past the last. */
void encode_account_block(Buffer *out, const Span *pieces, size_t count, Account *sums);
/* Gives the busy parts from time 0 to `time`. */
bool decode_account_until(ByteReader in, int64_t block_start, int64_t time, Account *sums);
