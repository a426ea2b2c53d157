/* Idle gaps in the timeline. A gap is selected when no event is, and the anchor of a GPU's row lies in it. */
#pragma once

#include "views/timeline.h"
#include "widgets/facts.h"

/* Selects the next gap that is a cell wide or more. Returns a message for the user, or NULL. */
const char *timeline_step_gap(Timeline *timeline, Direction direction);
/* Zooms to the range, and selects the event or, with none, the device's gap there. */
void timeline_show_instance(Timeline *timeline, Place place, uint32_t device, TimeRange range);
/* Empty unless a gap is selected. */
Facts timeline_gap_facts(const Timeline *timeline);
/* Outlines the selected gap and gives its causes in `details`. False if there is none. */
bool timeline_draw_gap(const Timeline *timeline, Canvas *canvas, Rect details);
