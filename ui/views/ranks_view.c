/* The ranks of a job side by side: their accounts as a table, and as bars where there is room. */
#include "base/text.h"
#include "base/units.h"
#include "view.h"
#include "widgets/bars.h"
#include "widgets/table.h"

#include <inttypes.h>

enum { RANK, HOST, ITERATION, NETWORK, UTILIZATION, COMPUTE, COMMUNICATION, COPY, IDLE, CLOCK, COLUMN_COUNT };

enum { WIDEST_TABLE = 130 };

static const TableColumn columns[COLUMN_COUNT] = {
    [RANK] = {"Rank", 5, 0, true, 0},
    [HOST] = {"Host", 8, 1, false, 3},
    [ITERATION] = {"Iteration", 10, 0, true, 0},
    [NETWORK] = {"Network", 8, 0, true, 2},
    [UTILIZATION] = {"Util.", 6, 0, true, 0},
    [COMPUTE] = {"Compute", 8, 0, true, 1},
    [COMMUNICATION] = {"Comm.", 8, 0, true, 1},
    [COPY] = {"Copy", 8, 0, true, 4},
    [IDLE] = {"Idle", 8, 0, true, 1},
    [CLOCK] = {"Clock", 24, 0, false, 5},
};

typedef struct {
    Profile *profile;
    RankTotals ranks;
    Table table;
    Rect area, table_area;
} RanksView;

static const Process *process_of(const RanksView *view, const RankTotal *rank) {
    return &profile_catalog(view->profile)->processes.items[rank->process];
}

static void read_cell(void *context, size_t row, int column, TableCell *cell) {
    static const GpuPart parts[] = {
        [COMPUTE] = GPU_COMPUTE, [COMMUNICATION] = GPU_COMMUNICATION, [COPY] = GPU_COPY, [IDLE] = GPU_IDLE};
    const RanksView *view = context;
    const RankTotal *rank = &view->ranks.items[row];
    const int64_t *ns = rank->account.ns;
    if (column == RANK)
        cell_set_count(cell, rank->rank);
    else if (column == HOST)
        buffer_append_string(&cell->text, process_of(view, rank)->host
                                              ? profile_string(view->profile, process_of(view, rank)->host)
                                              : "-");
    else if (column == CLOCK)
        describe_clock(&cell->text, process_of(view, rank));
    else if (column == ITERATION || column == NETWORK)
        cell_set_duration(cell, column == ITERATION ? rank->iteration_ns : rank->network_ns);
    else if (!rank->devices)
        cell_set_duration(cell, UNKNOWN);
    else if (column == UTILIZATION)
        cell_set_share(cell, ns[GPU_COMPUTE] + ns[GPU_COMMUNICATION], account_total(&rank->account));
    else
        cell_set_duration(cell, ns[parts[column]]);
}

static void *create(Profile *profile, Rect area) {
    RanksView *view = memory_new(1, sizeof *view);
    *view =
        (RanksView){.profile = profile, .ranks = profile_rank_totals(profile, &WHOLE_PROFILE), .area = area};
    view->table = (Table){.columns = columns,
                          .column_count = COLUMN_COUNT,
                          .read_cell = read_cell,
                          .context = view,
                          .sort_column = UNSORTED};
    table_set_rows(&view->table, view->ranks.count);
    return view;
}

static void destroy(void *state) {
    RanksView *view = state;
    table_free(&view->table);
    array_free(&view->ranks);
    free(view);
}

/* The table takes the lines it needs, up to half; the bars get the rest. */
static void place(void *state, Rect area) {
    RanksView *view = state;
    int room = MAX(area.height - 3, 0), wanted = (int)MIN(view->ranks.count, INT16_MAX) + 2;
    bool has_gpu = profile_catalog(view->profile)->devices.count;
    view->area = area;
    view->table_area = (Rect){area.x + 1, area.y + 3, CLAMP(area.width - 2, 0, WIDEST_TABLE),
                              has_gpu && room >= 8 ? CLAMP(wanted, 3, room / 2) : room};
    table_place(&view->table, view->table_area);
}

static void enter(void *state, Position position) {
    RanksView *view = state;
    array_each (rank, &view->ranks)
        if (position.selection &&
            catalog_lane_process(profile_catalog(view->profile), position.selection->lane)->rank ==
                rank->rank)
            table_select(&view->table, (size_t)(rank - view->ranks.items));
}

static const RankTotal *selected_rank(const RanksView *view) {
    size_t row = table_selected(&view->table);
    return row == NO_ROW ? NULL : &view->ranks.items[row];
}

/* Its last iteration or call, or else its first event. */
static Place place_of(const RanksView *view, const RankTotal *rank) {
    const Catalog *catalog = profile_catalog(view->profile);
    StoredEvent event;
    for (uint32_t lane = 0; rank->place.lane == NO_ID && lane < catalog->lanes.count; lane++)
        if (catalog_lane_process(catalog, lane)->rank == rank->rank &&
            profile_event_beside(view->profile, lane, 0, -1, FORWARD, &event))
            return (Place){lane, event.start};
    return rank->place;
}

static Reply act(void *state, Action action, Key key) {
    RanksView *view = state;
    const RankTotal *rank = selected_rank(view);
    if (action == ACTION_BACK)
        return (Reply){.kind = REPLY_BACK};
    if (action == ACTION_OPEN && rank)
        return (Reply){REPLY_SHOW_EVENT, .place = place_of(view, rank)};
    table_act(&view->table, action, key);
    return reply_message(NULL);
}

static Facts details(void *state) {
    RanksView *view = state;
    const RankTotal *rank = selected_rank(view);
    Facts facts = {0};
    for (int column = 0; rank && column < COLUMN_COUNT; column++) {
        TableCell cell = {0};
        read_cell(view, (size_t)(rank - view->ranks.items), column, &cell);
        if (cell.text.count)
            facts_add(&facts, columns[column].title, "%s", buffer_text(&cell.text));
        array_free(&cell.text);
    }
    return facts;
}

static void draw_notes(const RanksView *view, Canvas *canvas) {
    Rect area = view->area;
    Pen pen = {canvas, area.x + 1, area.y, area.x + area.width - 1},
        below = {canvas, pen.x, pen.y + 1, pen.end};
    pen_printf(&pen, ROLE_ACCENT, "%zu rank%s", view->ranks.count, plural((int64_t)view->ranks.count));
    if (view->ranks.count < 2)
        return;
    Buffer text = {0};
    describe_clocks(&text, profile_catalog(view->profile));
    pen_printf(&pen, ROLE_DIM, " · clocks: %s", buffer_text(&text));
    text.count = 0;
    if (describe_straggler(&text, &view->ranks))
        pen_write(&below, ROLE_WARNING, buffer_text(&text));
    array_free(&text);
}

/* For the ranks that the table has in view. */
static void draw_bars(const RanksView *view, Canvas *canvas) {
    Rect table = view->table_area;
    int y = table.y + table.height, bottom = view->area.y + view->area.height, end = table.x + table.width;
    const RankTotal *selected = selected_rank(view);
    if (bottom - y < 3 || !selected)
        return;
    pen_write(&(Pen){canvas, table.x, y++, end}, ROLE_STRONG, "GPU time over the working window");
    size_t lines = (size_t)(bottom - y - 1), position = view->table.position;
    size_t first = MAX(view->table.top, position >= lines ? position + 1 - lines : 0);
    int x = table.x;
    for (size_t at = first; at < MIN(view->table.shown, first + lines); at++) {
        const RankTotal *rank = &view->ranks.items[table_row_at(&view->table, at)];
        Pen pen = {canvas, table.x, y++, end};
        pen_write(&pen, ROLE_TEXT, rank == selected ? "›" : " ");
        pen_column(&pen, rank == selected ? ROLE_STRONG : ROLE_TEXT, -5, format_count(rank->rank).text);
        x = pen.x += 2;
        Parts parts = gpu_parts(rank->account.ns);
        if (rank->devices)
            draw_bar(&pen, &parts, pen.end - pen.x);
        else
            pen_write(&pen, ROLE_DIM, "no GPU work");
    }
    Parts parts = gpu_parts(selected->account.ns);
    if (!selected->devices)
        return;
    Pen legend = {canvas, x, y, end};
    pen_printf(&legend, ROLE_TEXT, "Rank %" PRId64 ": ", selected->rank);
    draw_legend(&legend, &parts);
}

static void draw(void *state, Canvas *canvas) {
    RanksView *view = state;
    if (!view->ranks.count) {
        canvas_paragraph(canvas, (Rect){2, view->area.y + 1, view->area.width - 4, view->area.height - 1},
                         "No process here has a rank. To merge ranks: dlperf-tui import RANK0 RANK1",
                         ROLE_TEXT);
        return;
    }
    draw_notes(view, canvas);
    table_draw(&view->table, canvas, view->table_area);
    draw_bars(view, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const RanksView *view = state;
    if (!view->ranks.count)
        return action == ACTION_BACK ? usual : NULL;
    return action_is_sideways(action) ? "sort" : usual;
}

const View ranks_view = {
    .title = "Ranks",
    .create = create,
    .destroy = destroy,
    .place = place,
    .enter = enter,
    .act = act,
    .details = details,
    .draw = draw,
    .hint = hint,
};
