#include "base/progress.h"
#include "base/task.h"
#include "store/encoding.h"
#include "store/pages.h"
#include "store/writer.h"

enum { BLOCK_PIECES = 64, PROGRESS_EVENTS = 1 << 14 };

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

static int64_t id_or_null(uint32_t id) {
    return id == NO_ID ? UNKNOWN : (int64_t)id;
}

static bool add_event(const Analysis *analysis, PageWriter *pages, uint32_t id, uint32_t tie, Buffer *blob) {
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
    /* In the order of the table's columns. */
    const int64_t row[] = {
        links->lane,
        event->start,
        tie,
        event->end - event->start,
        links->label,
        id_or_null(links->call),
        id_or_null(links->iteration),
        event->flags & (FLAG_CORRELATED | FLAG_SEQUENCED) ? (int64_t)event->correlation : UNKNOWN,
    };
    return pages_add_row(pages, row, LENGTH(row), blob);
}

static void add_events(const Analysis *analysis, PageWriter *pages, const uint32_t *order) {
    size_t count = analysis->trace->events.count;
    Buffer blob = {0};
    Place previous = {NO_ID, 0};
    for (uint32_t done = 0, tie = 0; done < count; done++) {
        Place place = place_of(analysis, order[done]);
        tie = place.lane == previous.lane && place.start == previous.start ? tie + 1 : 0;
        previous = place;
        if (!add_event(analysis, pages, order[done], tie, &blob))
            break;
        if (done % PROGRESS_EVENTS == 0)
            progress_report("writing", done, count);
    }
    array_free(&blob);
}

typedef struct {
    const Analysis *analysis;
    const uint32_t *order;
    Pyramid *pyramid;
} PyramidWork;

static void build_pyramid(void *context) {
    const PyramidWork *work = context;
    *work->pyramid = pyramid_build(work->analysis, work->order);
}

int write_event_pages(const Analysis *analysis, const char *path, uint32_t root, Pyramid *pyramid) {
    uint32_t *order = order_by_lane(analysis);
    PyramidWork work = {analysis, order, pyramid};
    Task task;
    task_start(&task, build_pyramid, &work, analysis->trace->events.count);
    PageWriter *pages = pages_open(path, root);
    add_events(analysis, pages, order);
    int failure = pages_finish(pages);
    task_wait(&task);
    free(order);
    return failure;
}

void write_pyramid(Writer *writer, const Pyramid *pyramid) {
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO tile VALUES (?,?,?,?)");
    array_each (tile, &pyramid->tiles)
        writer_insert_tile(writer, insert, tile->lane, tile->level, tile->position,
                           &(Buffer){.items = pyramid->buckets.items + tile->first, .count = tile->size});
    sqlite3_finalize(insert);
}

void write_accounts(Writer *writer) {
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
