/* Named values, for a details pane or the pager. */
#pragma once

#include "base/array.h"
#include "canvas.h"

typedef struct {
    char *key, *value;
} Fact;

typedef ARRAY(Fact) Facts;

void facts_add(Facts *facts, const char *key, const char *format, ...) PRINTF_LIKE(3);
void facts_free(Facts *facts);
/* Runs the facts together as wrapped text, starting at column `x` of the area's first line. */
void facts_flow(const Fact *facts, size_t count, Canvas *canvas, Rect area, int x);
