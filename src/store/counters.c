/* Counters: writing their steps and peak tiles, and reading the peak of each slice of time. Like the
 * pyramid of events, a tile is stored only where more than TILE_MOST_ROWS steps fall in it. */
#include "store/reader.h"
#include "store/writer.h"

typedef struct {
    int64_t time, peak, value; /* the peak is of all the samples at that time */
} Step;

typedef struct {
    Writer *writer;
    sqlite3_stmt *insert;
    uint32_t counter;
    Buffer blob;
} PeakWriter;

/* `carried` is the value as the tile begins, or -1 before the first step. */
static void find_peaks(int level, int64_t position, int64_t carried, const Step *steps, size_t count,
                       int64_t *peaks) {
    const Step *step = steps;
    for (int i = 0; i < TILE_BUCKETS; i++) {
        int64_t start = tile_start(level, position) + ((int64_t)i << level);
        peaks[i] = step < steps + count && step->time == start ? -1 : carried;
        for (; step < steps + count && step->time < start + ((int64_t)1 << level); step++) {
            peaks[i] = MAX(peaks[i], step->peak);
            carried = step->value;
        }
    }
}

static void write_peak_tiles(PeakWriter *out, int level, int64_t position, int64_t carried, const Step *steps,
                             size_t count) {
    if (count <= TILE_MOST_ROWS || !level || out->writer->failed)
        return;
    int64_t peaks[TILE_BUCKETS];
    find_peaks(level, position, carried, steps, count, peaks);
    out->blob.count = 0;
    for (int i = 0; i < TILE_BUCKETS; i++)
        buffer_append_varint(&out->blob, (uint64_t)(peaks[i] + 1));
    writer_insert_tile(out->writer, out->insert, out->counter, level, position, &out->blob);

    size_t left = 0;
    while (left < count && steps[left].time < tile_start(level - 1, 2 * position + 1))
        left++;
    write_peak_tiles(out, level - 1, 2 * position, carried, steps, left);
    write_peak_tiles(out, level - 1, 2 * position + 1, left ? steps[left - 1].value : carried, steps + left,
                     count - left);
}

void write_counters(Writer *writer) {
    const Trace *trace = writer->analysis->trace;
    PeakWriter out = {writer, writer_prepare(writer, "INSERT INTO counter_tile VALUES (?,?,?,?)"), 0, {0}};
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO counter_step VALUES (?,?,?,?)");
    ARRAY(Step) steps = {0};
    for (size_t next = 0; out.counter < trace->counters.count && !writer->failed; out.counter++) {
        for (steps.count = 0;
             next < trace->samples.count && trace->samples.items[next].counter == out.counter; next++) {
            const Sample *sample = &trace->samples.items[next];
            int64_t peak =
                steps.count && array_last(&steps)->time == sample->time ? steps.items[--steps.count].peak : 0;
            array_push(&steps, (Step){sample->time, MAX(peak, sample->value), sample->value});
        }
        array_each (step, &steps) {
            const int64_t columns[] = {out.counter, step->time, step->peak, step->value};
            for (int i = 0; i < (int)LENGTH(columns); i++)
                sqlite3_bind_int64(insert, i + 1, columns[i]);
            writer_step(writer, insert);
        }
        write_peak_tiles(&out, top_level(trace->run.duration_ns), 0, -1, steps.items, steps.count);
    }
    sqlite3_finalize(insert);
    sqlite3_finalize(out.insert);
    array_free(&out.blob);
    array_free(&steps);
}

void store_counter_peaks(Profile *profile, uint32_t counter, int level, int64_t position,
                         int64_t peaks[TILE_BUCKETS]) {
    sqlite3_stmt *query = READER_QUERY(
        profile, NULL, "SELECT peaks FROM counter_tile WHERE counter = ? AND level = ? AND position = ?",
        counter, level, position);
    if (reader_step(profile, query)) {
        ByteReader blob = column_bytes(query, 0);
        for (int i = 0; i < TILE_BUCKETS; i++)
            peaks[i] = (int64_t)(read_varint(&blob) & INT64_MAX) - 1;
        return;
    }
    int64_t start = tile_start(level, position), carried = -1;
    query = READER_QUERY(
        profile, NULL,
        "SELECT time_ns, peak, value FROM counter_step WHERE counter = ?1 AND time_ns < ?3 AND time_ns >= "
        "coalesce((SELECT max(time_ns) FROM counter_step WHERE counter = ?1 AND time_ns < ?2), ?2) "
        "ORDER BY time_ns",
        counter, start, tile_start(level, position + 1));
    ARRAY(Step) steps = {0};
    while (reader_step(profile, query)) {
        Step step = {sqlite3_column_int64(query, 0), sqlite3_column_int64(query, 1),
                     sqlite3_column_int64(query, 2)};
        if (step.time < start)
            carried = step.value;
        else
            array_push(&steps, step);
    }
    find_peaks(level, position, carried, steps.items ? steps.items : &(Step){0}, steps.count, peaks);
    array_free(&steps);
}
