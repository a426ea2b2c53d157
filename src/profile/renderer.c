#include "dlperf/profile.h"
#include "store/store.h"

/* A cell is several buckets, so that zoom has four steps between powers of two and a fitted range
 * fills at least four fifths of the screen. */
enum { CELL_BITS = 3, CACHED_TILES = 4096 };

typedef struct {
    int64_t lane, level, position, generation;
} TileKey;

typedef struct {
    TileKey key;
    Bucket buckets[TILE_BUCKETS];
} CachedTile;

struct Renderer {
    Profile *profile;
    Filter *filter;
    int64_t generation; /* changes with the filter */
    TileBuilder builder;
    CachedTile tiles[CACHED_TILES];
};

Renderer *renderer_new(Profile *profile) {
    Renderer *renderer = memory_new(1, sizeof *renderer);
    renderer->profile = profile;
    renderer->generation = 1;
    return renderer;
}

void renderer_free(Renderer *renderer) {
    free(renderer);
}

void renderer_set_filter(Renderer *renderer, Filter *filter) {
    renderer->filter = filter && filter_is_set(filter) ? filter : NULL;
    renderer->generation++;
}

static int level_for(int64_t cell_ns) {
    return MAX(64 - __builtin_clzll((uint64_t)cell_ns) - CELL_BITS, 0);
}

int64_t drawable_cell_ns(int64_t ns) {
    ns = CLAMP(ns, 1, LONGEST_PROFILE_NS);
    int64_t bucket = (int64_t)1 << level_for(ns);
    return (ns + bucket - 1) / bucket * bucket;
}

static bool add_row(void *context, const StoredEvent *event) {
    Renderer *renderer = context;
    if (!renderer->filter || filter_accepts(renderer->filter, renderer->profile, event))
        tile_add(&renderer->builder, event->start, event->end, event->label);
    return true;
}

static const Bucket *load_tile(Renderer *renderer, uint32_t lane, int level, int64_t position) {
    TileKey key = {lane, level, position, renderer->generation};
    CachedTile *tile = &renderer->tiles[hash_bytes(&key, sizeof key) % CACHED_TILES];
    if (tile->key.lane == lane && tile->key.level == level && tile->key.position == position &&
        tile->key.generation == key.generation)
        return tile->buckets;
    if (renderer->filter || !store_tile(renderer->profile, lane, level, position, tile->buckets)) {
        tile_begin(&renderer->builder, level, position);
        if (!renderer->filter || filter_may_accept(renderer->filter, renderer->profile, lane))
            profile_scan(renderer->profile, lane, tile_start(level, position),
                         tile_start(level, position + 1), add_row, renderer);
        tile_finish(&renderer->builder, tile->buckets);
    }
    tile->key = profile_interrupted(renderer->profile) ? (TileKey){0} : key;
    return tile->buckets;
}

/* Follows one event through the buckets that it labels. */
typedef struct {
    int64_t serial, previous_winner;
    uint32_t label;
} Follower;

static Bucket merge_buckets(const Bucket *buckets, int count, Follower *follower) {
    Bucket cell = {.label = NO_ID};
    int busy = 0, run_share = 0, best_share = 0;
    int64_t winner = -1;
    for (const Bucket *bucket = buckets; bucket < buckets + count; bucket++) {
        if (bucket->begins || bucket->label != follower->label) {
            follower->serial++;
            run_share = 0;
            cell.several |= busy && bucket->busy && (bucket->label != cell.label || bucket[-1].busy == 0);
        }
        follower->label = bucket->label;
        busy += bucket->busy;
        run_share += bucket->largest;
        cell.several |= bucket->several;
        if (run_share > best_share) {
            best_share = run_share;
            cell.label = bucket->label;
            winner = follower->serial;
        }
    }
    if (best_share) {
        cell.busy = (uint8_t)MAX((busy + count / 2) / count, 1);
        cell.largest = (uint8_t)MAX((best_share + count / 2) / count, 1);
        cell.begins = winner != follower->previous_winner;
    }
    follower->previous_winner = winner;
    return cell;
}

void renderer_draw(Renderer *renderer, uint32_t lane, int64_t cell_ns, int64_t first, int count,
                   Bucket *cells) {
    int level = level_for(cell_ns), per_cell = (int)(cell_ns >> level);
    int64_t last_bucket = profile_catalog(renderer->profile)->run.duration_ns >> level, loaded = -1;
    const Bucket *tile = NULL;
    Follower follower = {.previous_winner = -1, .label = NO_ID};
    for (int cell = 0; cell < count; cell++) {
        Bucket buckets[1 << CELL_BITS];
        for (int i = 0; i < per_cell; i++) {
            int64_t index = (first + cell) * per_cell + i;
            buckets[i] = (Bucket){.label = NO_ID};
            if (index < 0 || index > last_bucket)
                continue;
            if (!tile || loaded != index >> TILE_SHIFT)
                tile = load_tile(renderer, lane, level, loaded = index >> TILE_SHIFT);
            buckets[i] = tile[index % TILE_BUCKETS];
        }
        cells[cell] = merge_buckets(buckets, per_cell, &follower);
    }
}

void profile_counter_peaks(Profile *profile, uint32_t counter, int64_t cell_ns, int64_t first, int count,
                           int64_t *peaks) {
    int level = level_for(cell_ns);
    int64_t per_cell = cell_ns >> level, last_bucket = profile_catalog(profile)->run.duration_ns >> level;
    int64_t tile[TILE_BUCKETS] = {0}, loaded = -1;
    for (int cell = 0; cell < count; cell++) {
        peaks[cell] = -1;
        int64_t end = MIN((first + cell + 1) * per_cell, last_bucket + 1);
        for (int64_t index = MAX((first + cell) * per_cell, 0); index < end; index++) {
            if (loaded != index >> TILE_SHIFT)
                store_counter_peaks(profile, counter, level, loaded = index >> TILE_SHIFT, tile);
            peaks[cell] = MAX(peaks[cell], tile[index % TILE_BUCKETS]);
        }
    }
}
