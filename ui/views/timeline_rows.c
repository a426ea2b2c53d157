#include "views/timeline_rows.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LEADING_THREADS = 4, SHALLOW_PYTHON_STACK = 3, FAINT_PART = 100 };

typedef struct {
    uint32_t track, first_lane, end_lane;
    bool is_main, is_active;
    int64_t events;
    uint64_t rank; /* 0 for all unless there are several; an unknown one comes last */
} Thread;

static void add_rows(Group *group, const Catalog *catalog, uint32_t first_lane, uint32_t end_lane) {
    for (uint32_t id = first_lane; id < end_lane; id++) {
        const Lane *lane = &catalog->lanes.items[id];
        if (id > first_lane && lane[-1].row == lane->row && lane[-1].track == lane->track)
            array_last(&group->rows)->lane_count++;
        else
            array_push(&group->rows, (Row){lane->row, lane->track, id, 1, 1});
    }
}

static char *thread_title(Profile *profile, const Track *track) {
    const Catalog *catalog = profile_catalog(profile);
    const Process *process = &catalog->processes.items[track->process];
    const char *name = profile_string(profile, track->name);
    bool is_main = track->number == process->pid, numbered = track->number > INT32_MIN;
    Buffer title = {0};
    /* A folded heading has room for only the first words. */
    bool ranked = catalog->processes.count > 1 && process->rank != UNKNOWN;
    if (ranked)
        buffer_printf(&title, "Rank %" PRId64, process->rank);
    else
        buffer_append_string(&title, "CPU");
    if (is_main)
        buffer_append_string(&title, " main");
    else if (ranked)
        buffer_append_string(&title, " CPU");
    if (!is_main && numbered)
        buffer_printf(&title, " %" PRId64, track->number);
    if (*name && strcmp(name, "main") != 0)
        buffer_printf(&title, " %s", name);
    if (!ranked && catalog->processes.count > 1 && process->pid != UNKNOWN)
        buffer_printf(&title, " · pid %" PRId64, process->pid);
    buffer_text(&title);
    return title.items;
}

static void add_thread(Rows *rows, Profile *profile, const Thread *thread, bool folded) {
    const Catalog *catalog = profile_catalog(profile);
    Group group = {.title = thread_title(profile, &catalog->tracks.items[thread->track]),
                   .device = NO_ID,
                   .folded = folded};
    add_rows(&group, catalog, thread->first_lane, thread->end_lane);
    array_push(&rows->groups, group);
}

static int compare_stream_rows(const void *left, const void *right, void *context) {
    const Catalog *catalog = context;
    const Row *a = left, *b = right;
    int64_t a_number = catalog->tracks.items[a->track].number,
            b_number = catalog->tracks.items[b->track].number;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    return a_number != b_number ? COMPARE(a_number, b_number) : COMPARE(a->track, b->track);
}

static void add_counters(Group *group, const Catalog *catalog) {
    for (uint32_t id = 0; id < catalog->counters.count; id++)
        if (catalog->counters.items[id].device == group->device &&
            catalog->counters.items[id].kind < COUNTER_CPU_USE)
            array_push(&group->counters, id);
}

static char *counters_title(const Catalog *catalog, uint32_t input, bool by_rank) {
    array_each (process, &catalog->processes)
        if (by_rank && process->input == input && process->rank != UNKNOWN)
            return memory_format("Rank %" PRId64 " counters", process->rank);
    return memory_copy_string("Counters");
}

/* A group for each input. */
static void add_other_counters(Rows *rows, const Catalog *catalog, bool by_rank) {
    const Counter *previous = NULL;
    array_each (counter, &catalog->counters) {
        if (counter->device != NO_ID || counter->kind >= COUNTER_CPU_USE)
            continue;
        if (!previous || previous->input != counter->input)
            array_push(&rows->groups,
                       (Group){.title = counters_title(catalog, counter->input, by_rank), .device = NO_ID});
        array_push(&array_last(&rows->groups)->counters, (uint32_t)(counter - catalog->counters.items));
        previous = counter;
    }
}

static bool is_faint_wait(const Catalog *catalog, const Row *row) {
    return row->kind == ROW_GPU_WAITS &&
           catalog->lanes.items[row->first_lane].busy_ns < catalog->run.duration_ns / FAINT_PART;
}

/* Waits that take almost no time would push the next GPU's streams off a small screen. */
static void move_faint_waits(Rows *rows, const Catalog *catalog) {
    for (size_t i = 0, count = rows->groups.count; i < count; i++) {
        Group *group = &rows->groups.items[i], waits = {.device = NO_ID, .folded = true};
        size_t kept = 0;
        array_each (row, &group->rows)
            if (kept && is_faint_wait(catalog, row))
                array_push(&waits.rows, *row);
            else
                group->rows.items[kept++] = *row;
        group->rows.count = kept;
        if (waits.rows.count) {
            waits.title = memory_format("Waits %s", group->title);
            array_push(&rows->groups, waits);
        }
    }
}

static void add_device(Rows *rows, Profile *profile, uint32_t device, bool by_rank) {
    const Catalog *catalog = profile_catalog(profile);
    Group group = {.device = device};
    for (uint32_t first = 0, end; first < catalog->lanes.count; first = end) {
        for (end = first; end < catalog->lanes.count &&
                          catalog->lanes.items[end].track == catalog->lanes.items[first].track;)
            end++;
        if (catalog_lane_track(catalog, first)->device == device)
            add_rows(&group, catalog, first, end);
    }
    if (!group.rows.count)
        return;
    qsort_r(group.rows.items, group.rows.count, sizeof(Row), compare_stream_rows, (void *)catalog);
    add_counters(&group, catalog);
    Buffer title = {0};
    TimeArray ranks = device_ranks(catalog, device);
    if (by_rank && ranks.count == 1)
        buffer_printf(&title, "Rank %" PRId64 " GPU %" PRId64, *ranks.items,
                      catalog->devices.items[device].ordinal);
    else
        describe_device(&title, profile, device);
    array_free(&ranks);
    buffer_text(&title);
    group.title = title.items;
    array_push(&rows->groups, group);
}

static int most_important_first(const void *left, const void *right) {
    const Thread *a = left, *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    if (a->is_main != b->is_main)
        return COMPARE(b->is_main, a->is_main);
    if (a->is_active != b->is_active)
        return COMPARE(b->is_active, a->is_active);
    return a->events != b->events ? COMPARE(b->events, a->events) : COMPARE(a->track, b->track);
}

/* Adds the GPUs not yet added whose lowest rank is at most `rank`. */
static void add_devices_up_to(Rows *rows, Profile *profile, uint64_t rank, bool by_rank, bool *added) {
    const Catalog *catalog = profile_catalog(profile);
    bool *due = memory_new(catalog->devices.count, sizeof *due);
    array_each (track, &catalog->tracks)
        if (track->device != NO_ID &&
            (!by_rank || (uint64_t)catalog->processes.items[track->process].rank <= rank))
            due[track->device] = true;
    for (uint32_t device = 0; device < catalog->devices.count; device++) {
        if (due[device] && !added[device])
            add_device(rows, profile, device, by_rank);
        added[device] |= due[device];
    }
    free(due);
}

/* Rank by rank, the threads that do the work and then the GPUs. After those, the other threads. */
static void add_groups(Rows *rows, Profile *profile) {
    const Catalog *catalog = profile_catalog(profile);
    RankTotals ranks = catalog_ranks(catalog);
    bool by_rank = ranks.count > 1;
    array_free(&ranks);
    ARRAY(Thread) threads = {0}, others = {0};
    for (uint32_t id = 0; id < catalog->lanes.count; id++) {
        const Lane *lane = &catalog->lanes.items[id];
        if (lane->row >= ROW_STREAM)
            continue;
        if (!threads.count || array_last(&threads)->track != lane->track)
            array_push(&threads, (Thread){.track = lane->track, .first_lane = id});
        Thread *thread = array_last(&threads);
        thread->end_lane = id + 1;
        thread->events += lane->events;
        const Process *process = catalog_lane_process(catalog, id);
        thread->rank = by_rank ? (uint64_t)process->rank : 0;
        thread->is_main |= lane->track == catalog->outline.main_thread || (by_rank && lane->row == ROW_LOOPS);
        /* A thread that only polls makes few of the calls. */
        thread->is_active |= thread->is_main || (lane->row >= ROW_FUNCTIONS && lane->row <= ROW_LOOPS) ||
                             (lane->row == ROW_API && lane->events > catalog->run.events / 100);
    }
    array_sort(&threads, most_important_first);
    bool *added = memory_new(catalog->devices.count, sizeof *added);
    size_t leading = 0;
    array_each (thread, &threads) {
        if (thread->is_active && leading++ < MOST_LEADING_THREADS)
            add_thread(rows, profile, thread, false);
        else
            array_push(&others, *thread);
        if (thread == array_last(&threads) || thread[1].rank != thread->rank) {
            add_devices_up_to(rows, profile, thread->rank, by_rank, added);
            leading = 0;
        }
    }
    add_devices_up_to(rows, profile, UINT64_MAX, by_rank, added);
    if (catalog->lanes.count)
        add_other_counters(rows, catalog, by_rank);
    move_faint_waits(rows, catalog);
    array_each (thread, &others)
        add_thread(rows, profile, thread, true);
    free(added);
    array_free(&others);
    array_free(&threads);
}

static const Row *main_row(const Group *group) {
    static const Row none;
    static const RowKind telling[] = {ROW_STREAM, ROW_LAYERS, ROW_FUNCTIONS, ROW_API};
    for (size_t i = 0; i < LENGTH(telling); i++)
        array_each (row, &group->rows)
            if (row->kind == telling[i])
                return row;
    return group->rows.count ? group->rows.items : &none;
}

static void list_lines(Rows *rows) {
    rows->lines.count = 0;
    array_each (group, &rows->groups) {
        const Row *summary = main_row(group);
        array_push(&rows->lines,
                   (Line){group, NULL, NO_ID, summary->first_lane, group->folded ? summary->lane_count : 0});
        array_each (row, &group->rows)
            for (uint32_t i = 0; i < row->shown && !group->folded; i++)
                array_push(&rows->lines, (Line){group, row, NO_ID, row->first_lane + i,
                                                i + 1 < row->shown ? 1 : row->lane_count - i});
        for (size_t i = 0; i < group->counters.count && !group->folded; i++)
            array_push(&rows->lines, (Line){.group = group, .counter = group->counters.items[i]});
    }
}

/* The lines down to the last stream, or with no GPU, to the last open thread. */
static int essential_lines(Rows *rows) {
    list_lines(rows);
    int streams_end = 0, open_end = 0;
    array_each (line, &rows->lines) {
        int end = (int)(line - rows->lines.items) + 1;
        bool is_essential = line->row ? line->row->kind == ROW_STREAM : line->counter == NO_ID;
        streams_end = line->group->device != NO_ID && is_essential ? end : streams_end;
        open_end = line->row ? end : open_end;
    }
    return streams_end ? streams_end : open_end;
}

/* The first thread and the first GPU stay open. Threads fold before GPUs, the last first. */
static void fold_groups_to_fit(Rows *rows, int height) {
    for (int folding_gpus = 0; folding_gpus < 2; folding_gpus++) {
        for (size_t i = rows->groups.count; i-- > 1;) {
            Group *group = &rows->groups.items[i];
            bool is_gpu = group->device != NO_ID;
            if (!group->folded && group->rows.count && is_gpu == folding_gpus && group->device &&
                essential_lines(rows) > height)
                group->folded = true;
        }
    }
}

/* What another line would show: the time in the row's next lane, weighted by how much the row matters. */
static int64_t worth_of_unfolding(const Catalog *catalog, const Row *row) {
    static const int weights[ROW_KIND_COUNT] = {
        [ROW_LOOPS] = 16, [ROW_STREAM] = 16,   [ROW_FUNCTIONS] = 8, [ROW_LAYERS] = 8,
        [ROW_API] = 2,    [ROW_OPERATORS] = 1, [ROW_PYTHON] = 1};
    if (row->shown == row->lane_count || (row->kind == ROW_PYTHON && row->lane_count > SHALLOW_PYTHON_STACK))
        return 0;
    return (catalog->lanes.items[row->first_lane + row->shown].busy_ns / 2 + 1) * weights[row->kind];
}

static void unfold_rows_to_fill(Rows *rows, const Catalog *catalog, int height) {
    for (int room = height - essential_lines(rows); room > 0; room--) {
        Row *best = NULL;
        array_each (group, &rows->groups)
            array_each (row, &group->rows)
                if (!group->folded &&
                    worth_of_unfolding(catalog, row) > (best ? worth_of_unfolding(catalog, best) : 0))
                    best = row;
        if (best)
            best->shown++;
    }
}

void rows_init(Rows *rows, Profile *profile, int height) {
    *rows = (Rows){0};
    add_groups(rows, profile);
    rows_add_usage(rows, profile);
    fold_groups_to_fit(rows, height);
    unfold_rows_to_fill(rows, profile_catalog(profile), height);
    list_lines(rows);
}

void rows_free(Rows *rows) {
    array_each (group, &rows->groups) {
        free(group->title);
        array_free(&group->rows);
        array_free(&group->counters);
    }
    array_free(&rows->groups);
    array_free(&rows->lines);
}

size_t rows_toggle(Rows *rows, size_t line) {
    Line toggled = rows->lines.items[line];
    if (toggled.row && toggled.row->lane_count > 1) {
        toggled.row->shown = toggled.row->shown < toggled.row->lane_count ? toggled.row->lane_count : 1;
    } else {
        toggled.group->folded = !toggled.group->folded;
        toggled.row = NULL;
    }
    list_lines(rows);
    for (line = 0;
         rows->lines.items[line].group != toggled.group || rows->lines.items[line].row != toggled.row;)
        line++;
    return line;
}

size_t rows_reveal(Rows *rows, uint32_t lane) {
    array_each (group, &rows->groups)
        array_each (row, &group->rows)
            if (group->folded && lane >= row->first_lane && lane - row->first_lane < row->lane_count) {
                group->folded = false;
                list_lines(rows);
            }
    array_each (line, &rows->lines)
        if (line_has_lane(line, lane))
            return (size_t)(line - rows->lines.items);
    return 0;
}
