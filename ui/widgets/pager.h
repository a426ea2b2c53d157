/* A scrolling page of facts that covers the view. A fact with no value is a heading. */
#pragma once

#include "actions.h"
#include "widgets/facts.h"

typedef struct {
    const char *title; /* NULL when closed */
    Facts facts;
    int top;
} Pager;

/* Takes over the facts. */
void pager_open(Pager *pager, const char *title, Facts facts);
void pager_close(Pager *pager);
/* Moves scroll; any other action closes. */
void pager_act(Pager *pager, Action action, Rect area);
void pager_draw(Pager *pager, Canvas *canvas, Rect area);
