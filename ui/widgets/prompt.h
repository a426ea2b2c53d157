/* One line of typed text. */
#pragma once

#include "actions.h"
#include "canvas.h"

typedef struct {
    Action purpose;              /* ACTION_NONE when closed */
    const char *label, *example; /* the example is shown until something is typed */
    Buffer text;
} Prompt;

void prompt_open(Prompt *prompt, Action purpose, const char *label, const char *example);
void prompt_free(Prompt *prompt);
/* True when Enter accepts the text. Enter and Esc close the prompt. */
bool prompt_press(Prompt *prompt, uint32_t key);
void prompt_draw(Prompt *prompt, Pen *pen);
