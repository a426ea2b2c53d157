#include "views/browser.h"

#include "run.h"
#include "views/diff.h"

#include <errno.h>
#include <string.h>

/* Changes nothing if the folder cannot be listed. `selected` is the path to stay on, or NULL. */
static bool show_folder(Browser *browser, const char *path, const char *selected) {
    char *folder = realpath(path, NULL);
    if (!folder)
        return error_set(&browser->error, "%s: cannot list: %s; check the path", path, strerror(errno));
    Listing *listing = listing_open(folder, browser->rules_path, &browser->error);
    bool stays = browser->folder && !strcmp(folder, browser->folder);
    bool needs_previews =
        browser_column_needs_previews(browser->table.sort_column) || (stays && browser->table.filter.count);
    if (!listing || (needs_previews && !listing_preview_all(listing))) {
        listing_close(listing);
        free(folder);
        return false;
    }
    size_t row = 0;
    while (row < listing_count(listing) && !(selected && !strcmp(listing_file(listing, row)->path, selected)))
        row++;
    if (!stays)
        browser->table.filter.count = 0;
    listing_close(browser->listing);
    free(browser->folder);
    browser->listing = listing;
    browser->folder = folder;
    table_set_rows(&browser->table, listing_count(listing));
    if (!table_select(&browser->table, row))
        browser->table.position = 0;
    return true;
}

static void clear_marks(Browser *browser) {
    for (int i = 0; i < MARK_COUNT; i++) {
        free(browser->marks[i]);
        browser->marks[i] = NULL;
    }
}

static void destroy(void *state) {
    Browser *browser = state;
    clear_marks(browser);
    table_free(&browser->table);
    listing_close(browser->listing);
    free(browser->folder);
    free(browser);
}

Browser *browser_new(const char *folder, const char *rules_path, Error *error) {
    Browser *browser = memory_new(1, sizeof *browser);
    browser->rules_path = rules_path;
    browser_set_up_table(browser);
    if (show_folder(browser, folder, NULL))
        return browser;
    *error = browser->error;
    destroy(browser);
    return NULL;
}

bool ui_browse(const char *folder, const char *rules_path, const UiOptions *options, Error *error) {
    Browser *browser = browser_new(folder, rules_path, error);
    return browser && run_page(VIEW_BROWSER, browser, options, error);
}

static Reply change_folder(Browser *browser, const char *path, const char *selected, int descent) {
    if (!show_folder(browser, path, selected))
        return reply_message(browser->error.message);
    browser->depth = MAX(browser->depth + descent, 0);
    return reply_message(NULL);
}

static Reply go_to_parent(Browser *browser) {
    char *parent = memory_format("%s/..", browser->folder);
    Reply reply = change_folder(browser, parent, browser->folder, -1);
    free(parent);
    return reply;
}

static Reply open_row(Browser *browser, size_t row) {
    const ListedFile *file = listing_file(browser->listing, row);
    if (!file->format)
        return change_folder(browser, file->path, NULL, 1);
    /* Rules would only draw a warning from a stored profile. */
    const char *rules_path = strcmp(file->format, "profile") ? browser->rules_path : NULL;
    Profile *profile = profile_open(file->path, rules_path, &browser->error);
    listing_forget_preview(browser->listing, row);
    return profile ? (Reply){REPLY_OPEN_PROFILE, .profile = profile, .title = file->name}
                   : reply_message(browser->error.message);
}

int browser_mark_of(const Browser *browser, const char *path) {
    int mark = 0;
    while (mark < MARK_COUNT && !(browser->marks[mark] && !strcmp(browser->marks[mark], path)))
        mark++;
    return mark;
}

/* A third mark replaces the second, so that one baseline can meet several runs. */
static Reply toggle_mark(Browser *browser, const char *path) {
    int mark = browser_mark_of(browser, path);
    bool adding = mark == MARK_COUNT;
    if (adding)
        mark = browser->marks[MARK_BEFORE] ? MARK_AFTER : MARK_BEFORE;
    free(browser->marks[mark]);
    browser->marks[mark] = adding ? memory_copy_string(path) : NULL;
    if (!adding)
        return reply_message(NULL);
    return reply_message(browser->marks[MARK_BEFORE] && browser->marks[MARK_AFTER]
                             ? "d compares A, before, with B, after"
                             : "Marked A, before. Mark the run after it, and press d");
}

/* The selection stands in for a mark that is missing. */
static Reply compare(Browser *browser, const char *selected) {
    const char *before = browser->marks[MARK_BEFORE] ? browser->marks[MARK_BEFORE] : selected;
    const char *after = browser->marks[MARK_AFTER] ? browser->marks[MARK_AFTER] : selected;
    if (!before || !after || !strcmp(before, after))
        return reply_message("Mark two files with Space to compare them");
    for (size_t row = 0; row < listing_count(browser->listing); row++)
        if (!strcmp(listing_file(browser->listing, row)->path, before) ||
            !strcmp(listing_file(browser->listing, row)->path, after))
            listing_forget_preview(browser->listing, row);
    return diff_page_open(before, after, browser->rules_path, &browser->error);
}

static Reply go_back(Browser *browser) {
    if (browser->table.filter.count)
        table_set_filter(&browser->table, "");
    else if (browser->depth)
        return go_to_parent(browser);
    else
        clear_marks(browser);
    return reply_message(NULL);
}

static Reply act(void *state, Action action, Key key) {
    Browser *browser = state;
    size_t row = table_selected(&browser->table);
    const char *selected = row == NO_ROW ? NULL : listing_file(browser->listing, row)->path;
    switch (action) {
    case ACTION_OPEN:
        return selected ? open_row(browser, row) : reply_message("Nothing is selected");
    case ACTION_MARK:
        return selected ? toggle_mark(browser, selected) : reply_message("Nothing is selected");
    case ACTION_COMPARE:
        return compare(browser, selected);
    case ACTION_FILTER:
        return (Reply){REPLY_PROMPT, .label = "Filter", .example = "part of a name, format, command or GPU"};
    case ACTION_CALLER:
        return go_to_parent(browser);
    case ACTION_REFRESH:
        return change_folder(browser, browser->folder, selected, 0);
    case ACTION_BACK:
        return go_back(browser);
    default:
        table_act(&browser->table, action, key);
    }
    return reply_message(NULL);
}

static const char *accept_filter(void *state, Action purpose, const char *text) {
    (void)purpose;
    Browser *browser = state;
    if (!*text || listing_preview_all(browser->listing))
        table_set_filter(&browser->table, text);
    return NULL;
}

static void place(void *browser, Rect area) {
    browser_place(browser, area);
}

static Facts details(void *browser) {
    return browser_facts(browser);
}

static void draw(void *browser, Canvas *canvas) {
    browser_draw(browser, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    (void)state;
    return action_is_sideways(action) ? "sort" : action == ACTION_SORT ? NULL : usual;
}

const View browser_view = {
    .title = "Profiles",
    .destroy = destroy,
    .place = place,
    .act = act,
    .accept = accept_filter,
    .details = details,
    .draw = draw,
    .hint = hint,
};
