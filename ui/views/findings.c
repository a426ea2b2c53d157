/* The Findings view: one scrolling page of the ranked findings, the causes of idle time, and the other rules.
 */
#include "dlperf/findings.h"

#include "base/text.h"
#include "base/units.h"
#include "view.h"
#include "widgets/bars.h"

#include <stdio.h>

enum { WIDEST_PAGE = 132, BODY_INDENT = 5, HEADLINE_WIDTH = 48, RULE_WIDTH = 23, FIGURES_WIDTH = 15 };

typedef struct {
    Profile *profile;
    FindingArray all;
    size_t found, selected;
    uint32_t device; /* whose idle time is shown, or NO_ID */
    Rect area;
    int top;
    int first_line[FINDING_RULE_COUNT + 1]; /* of each finding, and then of what follows them */
    int lines;
    bool expanded; /* every finding shows its text, and not just the selected one */
} Findings;

/* Lays the page out, and draws the lines that are in view if it has a canvas. */
typedef struct {
    Findings *view;
    Canvas *canvas;
    int line, end;
} Page;

/* The canvas is NULL for a line that is not drawn. */
static Pen next_line(Page *page, int indent) {
    Rect area = page->view->area;
    int y = page->line++ - page->view->top;
    return (Pen){y >= 0 && y < area.height ? page->canvas : NULL, indent, area.y + y, page->end};
}

/* The width of the whole words that fit. Names are long, and one is split only if it fills a line. */
static int words_that_fit(const char *text, int room) {
    int used = 0, fitting = room;
    for (uint32_t character; (character = text_next_safe(&text)); used += character_width(character)) {
        if (used > room)
            return fitting;
        fitting = character == ' ' && used ? used : fitting;
    }
    return used > room ? fitting : room;
}

static void paragraph(Page *page, int indent, const char *label, Role label_role, Role role,
                      const char *text) {
    for (; *text && page->end > indent + 2; label = "") {
        Pen pen = next_line(page, indent);
        int x = indent + text_width(label);
        if (pen.canvas)
            pen_write(&pen, label_role, label);
        if (x + 2 < page->end)
            text = canvas_text_line(pen.canvas, x, pen.y, words_that_fit(text, page->end - x), text,
                                    pen.canvas ? theme_text(&pen.canvas->theme, role) : (Style){0});
    }
}

static void heading(Page *page, const char *text) {
    page->line += page->line > 0;
    Pen pen = next_line(page, 1);
    if (pen.canvas)
        pen_write(&pen, ROLE_STRONG, text);
}

/* The name keeps its width; the bar has what is left. */
static void draw_share(Pen *pen, Role role, const char *name, int name_width, int64_t ns, int64_t whole_ns,
                       Hue hue) {
    enum { LONGEST_BAR = 40 };
    pen_column(pen, role, CLAMP(pen->end - pen->x - FIGURES_WIDTH, 1, name_width), name);
    pen_column(pen, role, -9, format_duration(ns).text);
    pen_column(pen, role, -5, format_percent(ratio_of(ns, whole_ns), 0).text);
    pen->x += 2;
    Parts parts = gauge_parts(ratio_of(ns, whole_ns), hue);
    draw_bar(pen, &parts, MIN(pen->end - pen->x, LONGEST_BAR));
}

static const char *text_of(const Findings *view, StringId id) {
    return profile_string(view->profile, id);
}

static void lay_finding(Page *page, size_t index) {
    const Findings *view = page->view;
    const Finding *finding = &view->all.items[index];
    bool selected = index == view->selected, has_rule_column = page->end >= 110;
    Pen pen = next_line(page, 0);
    if (pen.canvas) {
        Role role = selected ? ROLE_SELECTED : ROLE_STRONG;
        pen_printf(&pen, selected ? role : ROLE_DIM, "%s%2zu  ", selected ? "▸" : " ", index + 1);
        if (has_rule_column)
            pen.end -= RULE_WIDTH;
        draw_share(&pen, role, text_of(view, finding->headline), HEADLINE_WIDTH, finding->at_stake_ns,
                   finding->whole_ns, (Hue)CATEGORY_COPY);
        pen.end = page->end;
        if (has_rule_column)
            pen_printf(&pen, ROLE_DIM, "  %s", finding_rule_names[finding->rule]);
    }
    if (!selected && !view->expanded)
        return;
    char rule[RULE_WIDTH + 2] = "";
    if (!has_rule_column)
        snprintf(rule, sizeof rule, "%s: ", finding_rule_names[finding->rule]);
    paragraph(page, BODY_INDENT, rule, ROLE_DIM, ROLE_TEXT, text_of(view, finding->message));
    paragraph(page, BODY_INDENT, "Fix: ", ROLE_ACCENT, ROLE_TEXT, text_of(view, finding->advice));
    page->line += index + 1 < view->found;
}

static void lay_summary(Page *page) {
    const Findings *view = page->view;
    size_t clear = findings_with(&view->all, OUTCOME_NOTHING_FOUND);
    char text[128];
    if (view->found)
        snprintf(text, sizeof text, "%zu finding%s, ranked by the most time that a fix could save",
                 view->found, plural((int64_t)view->found));
    else if (clear)
        snprintf(text, sizeof text, "Nothing found by the %zu rule%s that this trace can answer", clear,
                 plural((int64_t)clear));
    else
        snprintf(text, sizeof text, "This trace has too little to judge");
    paragraph(page, 1, "", ROLE_TEXT, view->found ? ROLE_DIM : ROLE_STRONG, text);
}

static void lay_idle_causes(Page *page) {
    const Findings *view = page->view;
    const Outline *outline = &profile_catalog(view->profile)->outline;
    int64_t window = outline->window_end - outline->window_start, idle = 0;
    IdleAccount account =
        profile_idle(view->profile, view->device, outline->window_start, outline->window_end);
    IdleCause order[IDLE_CAUSE_COUNT];
    int count = idle_causes_by_size(&account, order);
    for (int i = 0; i < count; i++)
        idle += account.ns[order[i]];
    Buffer title = {0};
    describe_device(&title, view->profile, view->device);
    buffer_printf(&title, " is idle for %s of the %s working window", format_duration(idle).text,
                  format_duration(window).text);
    heading(page, buffer_text(&title));
    array_free(&title);
    for (int i = 0; i < count; i++) {
        Pen pen = next_line(page, BODY_INDENT);
        pen.end -= page->end >= 110 ? RULE_WIDTH : 0;
        if (pen.canvas)
            draw_share(&pen, ROLE_TEXT, idle_cause_phrases[order[i]], HEADLINE_WIDTH, account.ns[order[i]],
                       window, HUE_FUNCTION);
    }
}

static void lay_other_rules(Page *page) {
    static const char *const titles[OUTCOME_COUNT] = {
        NULL, "Cannot tell from this trace", "Counted under another finding", "Checked, and not a problem"};
    const FindingArray *all = &page->view->all;
    for (size_t first = page->view->found, next; first < all->count; first = next) {
        const Finding *finding = &all->items[first];
        if (titles[finding->outcome] && (!first || finding[-1].outcome != finding->outcome))
            heading(page, titles[finding->outcome]);
        Buffer text = {0};
        next = append_rules_with_reason(&text, all, first);
        if (finding->message)
            buffer_printf(&text, ": %s", text_of(page->view, finding->message));
        paragraph(page, BODY_INDENT, "", ROLE_DIM, ROLE_DIM, buffer_text(&text));
        array_free(&text);
    }
}

static void lay_page(Findings *view, Canvas *canvas) {
    Page page = {view, canvas, 0, MIN(view->area.width - 1, WIDEST_PAGE)};
    lay_summary(&page);
    page.line += view->found > 0;
    for (size_t i = 0; i < view->found; i++) {
        view->first_line[i] = page.line;
        lay_finding(&page, i);
    }
    view->first_line[view->found] = page.line;
    if (view->device != NO_ID)
        lay_idle_causes(&page);
    lay_other_rules(&page);
    view->lines = page.line;
}

static void scroll_to(Findings *view, int top) {
    view->top = CLAMP(top, 0, view->lines - view->area.height);
}

static void select_finding(Findings *view, size_t index) {
    view->selected = index;
    view->expanded = true;
    lay_page(view, NULL);
    view->expanded = view->first_line[view->found] <= view->area.height * 3 / 4;
    lay_page(view, NULL);
    scroll_to(view, view->found
                        ? MIN(view->first_line[index + 1] + 1 - view->area.height, view->first_line[index])
                        : 0);
}

static void *create(Profile *profile, Rect area) {
    Findings *view = memory_new(1, sizeof *view);
    *view = (Findings){.profile = profile, .all = profile_findings(profile), .area = area};
    view->found = MIN(findings_with(&view->all, OUTCOME_FOUND), FINDING_RULE_COUNT);
    view->device = profile_catalog(profile)->devices.count ? 0 : NO_ID;
    if (view->found && view->all.items[0].device != NO_ID)
        view->device = view->all.items[0].device;
    return view;
}

static void destroy(void *state) {
    Findings *view = state;
    array_free(&view->all);
    free(view);
}

static void place(void *state, Rect area) {
    Findings *view = state;
    view->area = area;
    select_finding(view, view->selected);
}

/* Below the last finding, the page scrolls on. */
static void move(Findings *view, Direction direction) {
    int home = view->found ? MAX(view->first_line[view->selected + 1] + 1 - view->area.height, 0) : 0;
    if (direction == FORWARD ? view->selected + 1 >= view->found : view->top > home || !view->selected)
        scroll_to(view, view->top + direction);
    else
        select_finding(view, direction == FORWARD ? view->selected + 1 : view->selected - 1);
}

static Reply show_worst(const Findings *view) {
    if (!view->found)
        return reply_message("There is no finding to show");
    const Finding *finding = &view->all.items[view->selected];
    return (Reply){REPLY_SHOW_INSTANCE, .message = "The worst instance. Esc goes back to the findings",
                   .place = finding->place, .range = {finding->start, finding->end},
                   .device = finding->device};
}

static Reply act(void *state, Action action, Key key) {
    Findings *view = state;
    size_t devices = profile_catalog(view->profile)->devices.count;
    switch (action) {
    case ACTION_UP:
    case ACTION_DOWN:
        move(view, action == ACTION_UP ? BACKWARD : FORWARD);
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        scroll_to(view, view->top + (action == ACTION_PAGE_UP ? -view->area.height : view->area.height));
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
        select_finding(view, action == ACTION_LAST && view->found ? view->found - 1 : 0);
        break;
    case ACTION_CLICK:
        for (size_t i = view->found; i--;) {
            int line = key.y - view->area.y + view->top;
            if (line >= view->first_line[i] && line < view->first_line[i + 1]) {
                select_finding(view, i);
                break;
            }
        }
        break;
    case ACTION_DEVICE:
        if (devices < 2)
            return reply_message("There is no other GPU");
        view->device = (uint32_t)((view->device + 1) % devices);
        lay_page(view, NULL);
        scroll_to(view, view->top);
        break;
    case ACTION_OPEN:
        return show_worst(view);
    case ACTION_BACK:
        return (Reply){.kind = REPLY_BACK};
    default:
        break;
    }
    return reply_message(NULL);
}

static Facts details(void *state) {
    const Findings *view = state;
    Facts facts = {0};
    if (!view->found)
        return facts;
    const Finding *finding = &view->all.items[view->selected];
    int64_t length = finding->end - finding->start;
    facts_add(&facts, "finding", "%s", text_of(view, finding->headline));
    facts_add(&facts, "rule", "%s", finding_rule_names[finding->rule]);
    facts_add(&facts, "at stake", "up to %s of %s", format_duration(finding->at_stake_ns).text,
              format_duration(finding->whole_ns).text);
    facts_add(&facts, "evidence", "%s", text_of(view, finding->message));
    facts_add(&facts, "worst", "%s from %s", format_duration(length).text,
              format_time(finding->start, MAX(length / 100, 1)).text);
    facts_add(&facts, "fix", "%s", text_of(view, finding->advice));
    return facts;
}

static void draw(void *state, Canvas *canvas) {
    Findings *view = state;
    lay_page(view, canvas);
    int below = view->lines - view->top - view->area.height;
    if (below <= 0 || view->area.height < 2)
        return;
    Rect last = {0, view->area.y + view->area.height - 1, view->area.width, 1};
    canvas_fill(canvas, last, ' ', theme_text(&canvas->theme, ROLE_TEXT));
    pen_printf(&(Pen){canvas, 1, last.y, last.width}, ROLE_DIM, "↓ %d more lines", below + 1);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const Findings *view = state;
    if (action == ACTION_UP || action == ACTION_DOWN)
        return view->found > 1 ? usual : "scroll";
    return action_is_sideways(action) || (!view->found && action != ACTION_BACK) ? NULL : usual;
}

const View findings_view = {
    .title = "Findings",
    .short_title = "Findings",
    .create = create,
    .destroy = destroy,
    .place = place,
    .act = act,
    .details = details,
    .draw = draw,
    .hint = hint,
};
