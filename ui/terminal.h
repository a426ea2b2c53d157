/* The only code that uses ncurses. The terminal is restored on every way out, a crash included. */
#pragma once

#include "actions.h"
#include "base/error.h"
#include "canvas.h"

/* Sets the theme to what the terminal can show, and `size` to a resize key. */
bool terminal_open(Theme *theme, Key *size, Error *error);
void terminal_close(void);

/* Sends only what differs from the last frame. */
void terminal_show(const Canvas *canvas);
/* Without `wait`, false if no key is pending. */
bool terminal_read(Key *key, bool wait);
void terminal_use_mouse(bool on);
