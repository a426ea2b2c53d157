/* Idle causes: writing them in blocks, and reading a range's totals or one gap.
 *
 * A block holds each cause's running sum, then for each piece the busy time before it,
 * duration << 4 | cause, and the name to blame. It ends only where a gap does. */
#include "store/reader.h"
#include "store/writer.h"

enum { BLOCK_PIECES = 128, CAUSE_BITS = 4 };

_Static_assert(IDLE_CAUSE_COUNT <= 1 << CAUSE_BITS, "a cause must fit its bits");

/* Encodes from `first`, and returns where the next block starts. */
static size_t encode_block(const Analysis *analysis, const IdlePieces *pieces, size_t first,
                           IdleAccount *sums, Buffer *blob, int64_t *longest_gap) {
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        buffer_append_varint(blob, (uint64_t)sums->ns[cause]);
    int64_t now = pieces->items[first].start, gap_start = now;
    size_t next = first;
    for (; next < pieces->count && (next < first + BLOCK_PIECES || pieces->items[next].start == now);
         next++) {
        const IdlePiece *piece = &pieces->items[next];
        buffer_append_varint(blob, (uint64_t)(piece->start - now));
        buffer_append_varint(blob, (uint64_t)(piece->end - piece->start) << CAUSE_BITS | piece->cause);
        buffer_append_varint(blob, piece->event == NO_ID ? 0 : analysis_label(analysis, piece->event)->title);
        sums->ns[piece->cause] += piece->end - piece->start;
        gap_start = piece->start == now ? gap_start : piece->start;
        now = piece->end;
        *longest_gap = MAX(*longest_gap, now - gap_start);
    }
    return next;
}

void write_idle_causes(Writer *writer) {
    const Analysis *analysis = writer->analysis;
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO idle VALUES (?,?,?,?)");
    Buffer blob = {0};
    for (uint32_t device = 0; device < analysis->trace->devices.count; device++) {
        const IdlePieces *pieces = &analysis->idle[device];
        IdleAccount sums = {0};
        for (size_t next = 0; next < pieces->count && !writer->failed;) {
            int64_t longest_gap = 0;
            blob.count = 0;
            sqlite3_bind_int64(insert, 1, device);
            sqlite3_bind_int64(insert, 2, pieces->items[next].start);
            next = encode_block(analysis, pieces, next, &sums, &blob, &longest_gap);
            sqlite3_bind_int64(insert, 3, longest_gap);
            sqlite3_bind_blob(insert, 4, blob.items, (int)blob.count, SQLITE_STATIC);
            writer_step(writer, insert);
        }
    }
    sqlite3_finalize(insert);
    array_free(&blob);
}

typedef struct {
    Profile *profile;
    ByteReader in;
    IdleAccount sums;   /* before the block */
    int64_t start, end; /* of the piece just read */
    IdleCause cause;
    StringId culprit;
} Block;

static int64_t read_time(Block *block, int shift) {
    uint64_t value = read_varint(&block->in);
    block->in.failed |= value >> shift > (uint64_t)block->profile->catalog.run.duration_ns;
    return block->in.failed ? 0 : (int64_t)value;
}

/* The row gives start_ns and pieces. */
static void read_block(Profile *profile, sqlite3_stmt *query, Block *block) {
    *block = (Block){.profile = profile, .in = column_bytes(query, 1), .end = sqlite3_column_int64(query, 0)};
    block->in.failed = block->end < 0 || block->end > profile->catalog.run.duration_ns;
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        block->sums.ns[cause] = read_time(block, 0);
}

static bool next_piece(Block *block) {
    if (!block->in.failed && block->in.next == block->in.end)
        return false;
    int64_t busy = read_time(block, 0), packed = read_time(block, CAUSE_BITS);
    block->culprit = (StringId)read_varint(&block->in);
    block->cause = packed & ((1 << CAUSE_BITS) - 1);
    if (!block->in.failed) {
        block->start = block->end + busy;
        block->end = block->start + (packed >> CAUSE_BITS);
    }
    if (block->in.failed || block->cause >= IDLE_CAUSE_COUNT ||
        block->end > block->profile->catalog.run.duration_ns)
        reader_fail(block->profile, "its idle causes are unreadable");
    return !block->profile->failed;
}

static IdleAccount idle_until(Profile *profile, uint32_t device, int64_t time) {
    sqlite3_stmt *query = READER_QUERY(
        profile, NULL,
        "SELECT start_ns, pieces FROM idle WHERE device = ? AND start_ns < ? ORDER BY start_ns DESC LIMIT 1",
        device, time);
    Block block = {0};
    if (reader_step(profile, query)) {
        read_block(profile, query, &block);
        while (next_piece(&block) && block.start < time)
            block.sums.ns[block.cause] += MIN(block.end, time) - block.start;
    }
    return block.sums;
}

IdleAccount profile_idle(Profile *profile, uint32_t device, int64_t start, int64_t end) {
    IdleAccount before = idle_until(profile, device, start),
                account = idle_until(profile, device, MAX(end, start));
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        if ((account.ns[cause] -= before.ns[cause]) < 0)
            reader_fail(profile, "its idle causes do not add up");
    return profile->failed ? (IdleAccount){0} : account;
}

static bool find_gap(Block *block, int64_t time, Direction direction, int64_t least_ns, Gap *found) {
    bool any = false;
    for (bool more = next_piece(block); more && !(any && direction == FORWARD);) {
        Gap gap = {.start = block->start, .end = block->start};
        int64_t longest[IDLE_CAUSE_COUNT] = {0};
        for (; more && block->start == gap.end; more = next_piece(block)) {
            int64_t ns = block->end - block->start;
            gap.end = block->end;
            gap.causes.ns[block->cause] += ns;
            if (ns > longest[block->cause]) {
                longest[block->cause] = ns;
                gap.culprits[block->cause] = block->culprit;
            }
        }
        if (gap.end - gap.start >= least_ns && (direction == FORWARD ? gap.end > time : gap.start < time)) {
            *found = gap;
            any = true;
        }
    }
    return any;
}

/* Rows give start_ns, pieces and longest_gap_ns. Leaves in `reached` the start of the last one. */
static bool search_blocks(Profile *profile, sqlite3_stmt *query, int64_t time, Direction direction,
                          int64_t least_ns, Gap *gap, int64_t *reached) {
    for (Block block; reader_scan_step(profile, query);) {
        *reached = sqlite3_column_int64(query, 0);
        if (sqlite3_column_int64(query, 2) < least_ns)
            continue;
        read_block(profile, query, &block);
        if (find_gap(&block, time, direction, least_ns, gap))
            return true;
    }
    return false;
}

/* A common length is met within a few blocks in time order. A rare one is looked up by length, at a cost that
 * follows the blocks that have it; the pluses keep SQLite from going through them all by time instead. */
bool profile_gap_beside(Profile *profile, uint32_t device, int64_t time, Direction direction,
                        int64_t least_ns, Gap *gap) {
#define BLOCKS "SELECT start_ns, pieces, longest_gap_ns FROM idle WHERE device = ?1 AND start_ns "
#define LONG_ENOUGH "(+start_ns) FROM idle WHERE device = ?1 AND longest_gap_ns >= ?3 AND +start_ns "
    static const char near_before[] = BLOCKS "< ?2 ORDER BY start_ns DESC LIMIT 16";
    static const char near_after[] = BLOCKS ">= coalesce((SELECT max(start_ns) FROM idle WHERE device = ?1 "
                                            "AND start_ns <= ?2), ?2) ORDER BY start_ns LIMIT 16";
    static const char far_before[] = BLOCKS "= (SELECT max" LONG_ENOUGH "< ?2)";
    static const char far_after[] = BLOCKS "= (SELECT min" LONG_ENOUGH "> ?2)";
    int64_t reached = UNKNOWN;
    sqlite3_stmt *query =
        READER_QUERY(profile, NULL, direction == FORWARD ? near_after : near_before, device, time);
    bool found = search_blocks(profile, query, time, direction, least_ns, gap, &reached);
    if (!found && reached != UNKNOWN && least_ns) {
        query = READER_QUERY(profile, NULL, direction == FORWARD ? far_after : far_before, device, reached,
                             least_ns);
        found = search_blocks(profile, query, time, direction, least_ns, gap, &reached);
    }
    return found && !profile->failed;
}
