#include "base/progress.h"
#include "store/encoding.h"
#include "store/writer.h"

/* Presorted rows, many to a statement, are the quickest way into SQLite. */
enum { EVENT_COLUMNS = 9, BATCH_ROWS = 64, BLOCK_PIECES = 64, PROGRESS_EVENTS = 1 << 14 };

typedef struct {
    int64_t start, end;
    uint32_t label;
} Interval;

typedef struct {
    Writer *writer;
    sqlite3_stmt *insert;
    uint32_t lane;
    TileBuilder builder;
    Buffer blob;
} PyramidWriter;

/* Event ids by lane, and so by start within one. */
static uint32_t *order_by_lane(const Analysis *analysis) {
    size_t *next = memory_new(analysis->lanes.count + 1, sizeof *next);
    for (size_t lane = 0; lane < analysis->lanes.count; lane++)
        next[lane + 1] = next[lane] + (size_t)analysis->lanes.items[lane].events;
    uint32_t *order = memory_new(analysis->trace->events.count, sizeof *order);
    for (uint32_t id = 0; id < analysis->trace->events.count; id++)
        order[next[analysis->links[id].lane]++] = id;
    free(next);
    return order;
}

static Place place_of(const Analysis *analysis, uint32_t id) {
    return id == NO_ID ? (Place){NO_ID, 0}
                       : (Place){analysis->links[id].lane, analysis_event(analysis, id)->start};
}

static sqlite3_stmt *prepare_event_insert(Writer *writer, size_t rows) {
    Buffer sql = {0};
    /* OR FAIL spares each statement a journal of its own. */
    buffer_append_string(&sql, "INSERT OR FAIL INTO event VALUES (?,?,?,?,?,?,?,?,?)");
    buffer_repeat(&sql, ",(?,?,?,?,?,?,?,?,?)", (int)rows - 1);
    sqlite3_stmt *insert = writer_prepare(writer, buffer_text(&sql));
    array_free(&sql);
    return insert;
}

static void bind_event(const Analysis *analysis, sqlite3_stmt *insert, int row, uint32_t id, uint32_t tie,
                       Buffer *blob) {
    const Event *event = analysis_event(analysis, id);
    const Links *links = &analysis->links[id];
    blob->count = 0;
    encode_links(blob, &(StoredEvent){
                           .start = event->start,
                           .parent = place_of(analysis, links->parent),
                           .callee = place_of(analysis, links->callee),
                           .children_ns = links->children_ns,
                           .work = analysis_gpu_work(analysis, id),
                       });
    int parameter = row * EVENT_COLUMNS;
    sqlite3_bind_int64(insert, ++parameter, links->lane);
    sqlite3_bind_int64(insert, ++parameter, event->start);
    sqlite3_bind_int64(insert, ++parameter, tie);
    sqlite3_bind_int64(insert, ++parameter, event->end - event->start);
    sqlite3_bind_int64(insert, ++parameter, links->label);
    bind_optional_id(insert, ++parameter, links->call);
    bind_optional_id(insert, ++parameter, links->iteration);
    if (event->flags & (FLAG_CORRELATED | FLAG_SEQUENCED))
        sqlite3_bind_int64(insert, ++parameter, event->correlation);
    else
        sqlite3_bind_null(insert, ++parameter);
    sqlite3_bind_blob(insert, ++parameter, blob->items, (int)blob->count, SQLITE_STATIC);
}

static void write_events(Writer *writer, const uint32_t *order) {
    const Analysis *analysis = writer->analysis;
    size_t count = analysis->trace->events.count;
    Buffer blobs[BATCH_ROWS] = {0};
    sqlite3_stmt *insert = NULL;
    Place previous = {NO_ID, 0};
    uint32_t tie = 0;
    for (size_t done = 0; done < count && !writer->failed; done += BATCH_ROWS) {
        size_t rows = MIN(count - done, BATCH_ROWS);
        if (!insert || rows < BATCH_ROWS) {
            sqlite3_finalize(insert);
            insert = prepare_event_insert(writer, rows);
        }
        for (size_t row = 0; row < rows && insert; row++) {
            Place place = place_of(analysis, order[done + row]);
            tie = place.lane == previous.lane && place.start == previous.start ? tie + 1 : 0;
            previous = place;
            bind_event(analysis, insert, (int)row, order[done + row], tie, &blobs[row]);
        }
        writer_step(writer, insert);
        if (done % PROGRESS_EVENTS == 0)
            progress_report("writing", done, count);
    }
    sqlite3_finalize(insert);
    for (int row = 0; row < BATCH_ROWS; row++)
        array_free(&blobs[row]);
}

/* `events` are exactly those that overlap the tile. */
static void write_tiles(PyramidWriter *pyramid, int level, int64_t position, const Interval *events,
                        size_t count) {
    if (count <= TILE_MOST_ROWS || pyramid->writer->failed)
        return;
    Bucket buckets[TILE_BUCKETS];
    tile_begin(&pyramid->builder, level, position);
    for (size_t i = 0; i < count; i++)
        tile_add(&pyramid->builder, events[i].start, events[i].end, events[i].label);
    tile_finish(&pyramid->builder, buckets);
    pyramid->blob.count = 0;
    encode_buckets(&pyramid->blob, buckets);
    writer_insert_tile(pyramid->writer, pyramid->insert, pyramid->lane, level, position, &pyramid->blob);
    if (!level)
        return;

    int64_t middle = tile_start(level - 1, 2 * position + 1);
    size_t left = 0;
    while (left < count && events[left].start < middle)
        left++;
    size_t right = left - (left && events[left - 1].end > middle);
    write_tiles(pyramid, level - 1, 2 * position, events, left);
    write_tiles(pyramid, level - 1, 2 * position + 1, events + right, count - right);
}

static void write_pyramid(Writer *writer, const uint32_t *order) {
    const Analysis *analysis = writer->analysis;
    PyramidWriter pyramid = {.writer = writer,
                             .insert = writer_prepare(writer, "INSERT INTO tile VALUES (?,?,?,?)")};

    ARRAY(Interval) events = {0};
    for (; pyramid.lane < analysis->lanes.count; pyramid.lane++) {
        events.count = 0;
        for (int64_t i = 0; i < analysis->lanes.items[pyramid.lane].events; i++, order++) {
            const Event *event = analysis_event(analysis, *order);
            array_push(&events, (Interval){event->start, event->end, analysis->links[*order].label});
        }
        write_tiles(&pyramid, top_level(analysis->trace->run.duration_ns), 0, events.items, events.count);
    }
    sqlite3_finalize(pyramid.insert);
    array_free(&pyramid.blob);
    array_free(&events);
}

static void write_accounts(Writer *writer) {
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO account VALUES (?,?,?)");
    Buffer blob = {0};
    for (uint32_t device = 0; device < writer->analysis->trace->devices.count; device++) {
        const SpanArray *pieces = &writer->analysis->accounts[device].pieces;
        Account sums = {0};
        for (size_t done = 0; done < pieces->count && !writer->failed; done += BLOCK_PIECES) {
            blob.count = 0;
            encode_account_block(&blob, pieces->items + done, MIN(pieces->count - done, BLOCK_PIECES), &sums);
            sqlite3_bind_int64(insert, 1, device);
            sqlite3_bind_int64(insert, 2, pieces->items[done].start);
            sqlite3_bind_blob(insert, 3, blob.items, (int)blob.count, SQLITE_STATIC);
            writer_step(writer, insert);
        }
    }
    sqlite3_finalize(insert);
    array_free(&blob);
}

void write_timeline(Writer *writer) {
    uint32_t *order = order_by_lane(writer->analysis);
    write_events(writer, order);
    write_pyramid(writer, order);
    write_accounts(writer);
    free(order);
}
