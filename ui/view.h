/* What the app needs from a view. A view never calls the app or another view: it replies with what it wants.
 */
#pragma once

#include "actions.h"
#include "canvas.h"
#include "dlperf/profile.h"
#include "views/viewport.h"
#include "widgets/facts.h"

/* Where the user is in the timeline. */
typedef struct {
    const StoredEvent *selection; /* may be NULL; valid only during the call */
    TimeRange mark;               /* empty when there is none */
} Position;

typedef enum {
    REPLY_STAY,
    REPLY_BACK,          /* to the view or the screen that led here */
    REPLY_PROMPT,        /* the text goes to `accept`, with the action that asked for it */
    REPLY_SHOW_EVENT,    /* in the timeline */
    REPLY_SHOW_RANGE,    /* in the timeline, marked */
    REPLY_SHOW_INSTANCE, /* a range in the timeline, with its event or else the device's gap selected */
    REPLY_OPEN_VIEW,     /* another view of this profile */
    REPLY_OPEN_PROFILE,  /* on top of this screen; the app closes it */
    REPLY_OPEN_PAGE,     /* on top of this screen; the app destroys it */
} ReplyKind;

typedef struct {
    ReplyKind kind;
    const char *message;         /* replaces the hints until the next key */
    const char *label, *example; /* of a prompt */
    Place place;
    TimeRange range;
    uint32_t device;
    ViewKind view;
    Profile *profile;
    void *page;        /* the state of `view` */
    const char *title; /* of the profile or page; it must outlive them */
} Reply;

/* A page is a view that belongs to no profile, so whoever opens it makes its state and it has no `create`.
 * `enter`, `accept` and `details` may be NULL. If `create` or `enter` is interrupted, the state is destroyed
 * and the earlier view stays. An `act` or `accept` that is interrupted must change nothing. */
typedef struct {
    const char *title, *short_title;              /* only a tab has the second */
    void *(*create)(Profile *profile, Rect area); /* when it is first shown; `place` follows */
    void (*destroy)(void *state);
    void (*place)(void *state, Rect area);
    void (*enter)(void *state, Position position); /* on every switch to it, but not on coming back by Esc */
    Reply (*act)(void *state, Action action, Key key);
    const char *(*accept)(void *state, Action purpose, const char *text); /* returns a message or NULL */
    Facts (*details)(void *state);
    void (*draw)(void *state, Canvas *canvas);
    /* What the action would do now: its `usual` hint, another, or NULL for nothing. */
    const char *(*hint)(const void *state, Action action, const char *usual);
} View;

extern const View *const views[VIEW_COUNT];

static inline Reply reply_message(const char *message) {
    return (Reply){.message = message};
}
