/* Queries on the events, the pyramid and the accounts. */
#include "store/encoding.h"
#include "store/reader.h"

#define SELECT_EVENTS \
    "SELECT start_ns, tie, duration_ns, label, call, iteration, correlation, links FROM event WHERE lane = ?1 AND "

static bool read_event(Profile *profile, sqlite3_stmt *query, uint32_t lane, StoredEvent *event) {
    int64_t start = sqlite3_column_int64(query, 0), duration = sqlite3_column_int64(query, 2);
    if (start < 0 || duration < 0 || duration > profile->catalog.run.duration_ns - start) {
        reader_fail(profile, "an event is out of range");
        return false;
    }
    *event = (StoredEvent){
        .lane = lane,
        .tie = (uint32_t)sqlite3_column_int64(query, 1),
        .start = start,
        .end = start + duration,
        .label = (uint32_t)sqlite3_column_int64(query, 3),
        .call = column_optional_id(query, 4),
        .iteration = column_optional_id(query, 5),
        .correlation = (uint32_t)sqlite3_column_int64(query, 6),
    };
    if (!decode_links(column_bytes(query, 7), profile->catalog.lanes.count, event))
        reader_fail(profile, "an event's links are unreadable");
    return !profile->failed;
}

bool profile_event_beside(Profile *profile, uint32_t lane, int64_t start, int64_t tie, Direction direction,
                          StoredEvent *event) {
    const char *sql = direction == FORWARD ? SELECT_EVENTS
                          "(start_ns, tie) > (?2, ?3) ORDER BY start_ns, tie LIMIT 1"
                                           : SELECT_EVENTS
                          "(start_ns, tie) < (?2, ?3) ORDER BY start_ns DESC, tie DESC LIMIT 1";
    sqlite3_stmt *query = READER_QUERY(profile, NULL, sql, lane, start, tie);
    return reader_step(profile, query) && read_event(profile, query, lane, event);
}

bool profile_event_at(Profile *profile, Place place, StoredEvent *event) {
    return profile_event_beside(profile, place.lane, place.start, -1, FORWARD, event) &&
           event->start == place.start;
}

void profile_scan(Profile *profile, uint32_t lane, int64_t start, int64_t end, EventVisitor *visit,
                  void *context) {
    /* Only the last event to start before the window can reach into it. */
    sqlite3_stmt *query = READER_QUERY(
        profile, NULL,
        SELECT_EVENTS
        "start_ns >= coalesce((SELECT max(start_ns) FROM event WHERE lane = ?1 AND start_ns < ?2), ?2) "
        "AND start_ns < ?3 ORDER BY start_ns, tie",
        lane, start, end);
    StoredEvent event;
    while (reader_scan_step(profile, query) && read_event(profile, query, lane, &event))
        if ((event.start >= start || event.end > start) && !visit(context, &event))
            break;
}

bool store_tile(Profile *profile, uint32_t lane, int level, int64_t position, Bucket buckets[TILE_BUCKETS]) {
    sqlite3_stmt *query =
        READER_QUERY(profile, NULL, "SELECT buckets FROM tile WHERE lane = ? AND level = ? AND position = ?",
                     lane, level, position);
    if (!reader_step(profile, query))
        return false;
    if (!decode_buckets(column_bytes(query, 0), buckets))
        reader_fail(profile, "a tile is unreadable");
    return !profile->failed;
}

static Account account_until(Profile *profile, uint32_t device, int64_t time) {
    sqlite3_stmt *query =
        READER_QUERY(profile, NULL,
                     "SELECT start_ns, pieces FROM account WHERE device = ? AND start_ns >= 0 AND "
                     "start_ns < ? ORDER BY start_ns DESC LIMIT 1",
                     device, time);
    Account sums = {0};
    if (reader_step(profile, query) &&
        !decode_account_until(column_bytes(query, 1), sqlite3_column_int64(query, 0), time, &sums))
        reader_fail(profile, "an account is unreadable");
    return sums;
}

Account profile_account(Profile *profile, uint32_t device, int64_t start, int64_t end) {
    Account before = account_until(profile, device, start), account = account_until(profile, device, end);
    account.ns[GPU_IDLE] = end - start;
    for (int part = 0; part < GPU_ACTIVITY_COUNT; part++) {
        account.ns[part] -= before.ns[part];
        account.ns[GPU_IDLE] -= account.ns[part];
    }
    for (int part = 0; part < GPU_PART_COUNT; part++)
        if (account.ns[part] < 0)
            reader_fail(profile, "an account does not add up");
    return profile->failed ? (Account){.ns[GPU_IDLE] = end - start} : account;
}
