/* The one table of keys. The help screen, the hint line and the manual all come from it. */
#pragma once

#include "base/buffer.h"

/* Other keys are their Unicode character. */
enum {
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1b,
    INPUT_INTERRUPT = 0x03,
    INPUT_BACKSPACE = 0x7f,
    INPUT_LEFT = 0x110000,
    INPUT_RIGHT,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
    INPUT_RESIZE,
    INPUT_HANG_UP,
};

typedef struct {
    uint32_t code;
    int x, y; /* the pointer, or the new size */
} Key;

/* First the tabs, then the other views of a profile, then the pages. */
typedef enum {
    VIEW_TIMELINE,
    VIEW_DASHBOARD,
    VIEW_FINDINGS,
    VIEW_STATISTICS,
    VIEW_HOTSPOTS,
    VIEW_ITERATIONS,
    VIEW_RANKS,
    VIEW_BROWSER,
    VIEW_DIFF,
    VIEW_COUNT
} ViewKind;

#define TAB_COUNT (VIEW_HOTSPOTS + 1)

typedef enum {
    ACTION_NONE,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_CLICK,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_PAN_LEFT,
    ACTION_PAN_RIGHT,
    ACTION_FIT,
    ACTION_WHOLE_RUN,
    ACTION_NEXT_PREDICT,
    ACTION_PREVIOUS_PREDICT,
    ACTION_NEXT_ITERATION,
    ACTION_PREVIOUS_ITERATION,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_LAUNCH,
    ACTION_GPU_WORK,
    ACTION_CALLER,
    ACTION_CALLEE,
    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_FILTER,
    ACTION_MARK,
    ACTION_FOLD,
    ACTION_NEXT_GAP,
    ACTION_PREVIOUS_GAP,
    ACTION_DEVICE,
    ACTION_GROUP,
    ACTION_SCOPE,
    ACTION_SHOW_IN_TIMELINE,
    ACTION_SOURCE,
    ACTION_EXPAND,
    ACTION_SORT,
    ACTION_REVERSE,
    ACTION_COMPARE,
    ACTION_REFRESH,
    ACTION_TIMELINE, /* these seven are in the order of the views */
    ACTION_DASHBOARD,
    ACTION_FINDINGS,
    ACTION_STATISTICS,
    ACTION_HOTSPOTS,
    ACTION_ITERATIONS,
    ACTION_RANKS,
    ACTION_NEXT_VIEW,
    ACTION_ANOMALIES,
    ACTION_MOUSE,
    ACTION_HELP,
    ACTION_QUIT,
} Action;

enum {
    IN_TIMELINE = 1 << VIEW_TIMELINE,
    IN_DASHBOARD = 1 << VIEW_DASHBOARD,
    IN_FINDINGS = 1 << VIEW_FINDINGS,
    IN_STATISTICS = 1 << VIEW_STATISTICS,
    IN_HOTSPOTS = 1 << VIEW_HOTSPOTS,
    IN_ITERATIONS = 1 << VIEW_ITERATIONS,
    IN_RANKS = 1 << VIEW_RANKS,
    IN_BROWSER = 1 << VIEW_BROWSER,
    IN_DIFF = 1 << VIEW_DIFF,
    IN_PROFILE = IN_BROWSER - 1,
    IN_ALL = (1 << VIEW_COUNT) - 1,
    IN_LISTS = IN_ALL & ~IN_TIMELINE,
};

typedef struct {
    Action action;
    unsigned views;
    uint32_t keys[3];
    const char *help;
    const char *hint; /* neighbours with the same hint share it; NULL for none */
} Binding;

/* Ends with ACTION_NONE. Hints are shown in this order. */
extern const Binding bindings[];

static inline bool binding_applies(const Binding *binding, ViewKind view) {
    return binding->views >> view & 1;
}

static inline bool action_is_sideways(Action action) {
    return action == ACTION_LEFT || action == ACTION_RIGHT;
}

/* Whether it is listed once for all views and not under each. */
static inline bool binding_is_shared(const Binding *binding) {
    return (binding->views & IN_PROFILE) == IN_PROFILE;
}

Action action_for(ViewKind view, uint32_t key);
void append_key_name(Buffer *out, uint32_t key);
/* All its keys, with `separator` between. */
void append_key_names(Buffer *out, const Binding *binding, const char *separator);
