#include "widgets/prompt.h"

#include "base/text.h"

enum { LONGEST_TEXT = 120, CONTROL_U = 0x15 };

void prompt_open(Prompt *prompt, Action purpose, const char *label, const char *example) {
    prompt->example = example ? example : "";
    prompt->purpose = purpose;
    prompt->label = label;
    prompt->text.count = 0;
}

void prompt_free(Prompt *prompt) {
    array_free(&prompt->text);
}

bool prompt_press(Prompt *prompt, uint32_t key) {
    Buffer *text = &prompt->text;
    if (key == INPUT_ENTER || key == INPUT_ESCAPE) {
        prompt->purpose = ACTION_NONE;
    } else if (key == INPUT_BACKSPACE) {
        while (text->count && (text->items[--text->count] & 0xc0) == 0x80)
            continue;
    } else if (key == CONTROL_U) {
        text->count = 0;
    } else if (key < INPUT_LEFT && !character_is_unsafe(key) && text->count < LONGEST_TEXT) {
        utf8_append(text, key);
    }
    return key == INPUT_ENTER;
}

void prompt_draw(Prompt *prompt, Pen *pen) {
    pen_printf(pen, ROLE_ACCENT, "%s: ", prompt->label);
    const char *visible = buffer_text(&prompt->text);
    while (*visible && text_width(visible) >= pen->end - pen->x)
        utf8_next(&visible);
    pen_write(pen, ROLE_TEXT, visible);
    pen_write(pen, ROLE_SELECTED, " ");
    if (!prompt->text.count)
        pen_printf(pen, ROLE_DIM, " %s", prompt->example);
}
