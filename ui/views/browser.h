/* The profile browser: browser.c handles its keys, and browser_draw.c its table and its pane. */
#pragma once

#include "dlperf/listing.h"
#include "view.h"
#include "widgets/table.h"

enum { MARK_BEFORE, MARK_AFTER, MARK_COUNT };

typedef struct {
    char *folder; /* absolute */
    const char *rules_path;
    Listing *listing;
    Table table;
    Rect area;
    int depth;               /* how many folders Esc can go back up */
    char *marks[MARK_COUNT]; /* paths, so that they last from one folder to another */
    Error error;
} Browser;

/* NULL on failure. `rules_path` may be NULL, and must outlive it. */
Browser *browser_new(const char *folder, const char *rules_path, Error *error);

/* MARK_COUNT if the path is not marked. */
int browser_mark_of(const Browser *browser, const char *path);
bool browser_column_needs_previews(int column);
void browser_set_up_table(Browser *browser);
void browser_place(Browser *browser, Rect area);
Facts browser_facts(Browser *browser);
void browser_draw(Browser *browser, Canvas *canvas);
