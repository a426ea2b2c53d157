/* Colours by role. Text keeps the terminal's own colours, and fills are mid tones under black text, so
 * one palette serves light and dark backgrounds. */
#pragma once

#include "dlperf/model.h"

typedef enum { PALETTE_MONO, PALETTE_8, PALETTE_256 } Palette;

enum { DEFAULT_COLOUR = -1 };
enum { STYLE_BOLD = 1, STYLE_UNDERLINE = 2, STYLE_REVERSE = 4 };

typedef struct {
    int16_t foreground, background;
    uint16_t attributes;
} Style;

typedef struct {
    Palette palette;
    bool ascii;
} Theme;

typedef enum {
    ROLE_TEXT,
    ROLE_STRONG,
    ROLE_DIM,
    ROLE_FAINT,
    ROLE_ACCENT,
    ROLE_WARNING,
    ROLE_SELECTED,
    ROLE_COUNT
} Role;

/* The first CATEGORY_COUNT hues are the categories. */
typedef enum {
    HUE_FUNCTION = CATEGORY_COUNT,
    HUE_PREDICT,
    HUE_LOOP,
    HUE_CALL,
    HUE_MUTED,
    HUE_SLOWER,
    HUE_FASTER,
    HUE_COUNT
} Hue;

Style theme_text(const Theme *theme, Role role);
/* A filled bar. Neighbours of one hue are told apart by `alternate`. */
Style theme_fill(const Theme *theme, Hue hue, bool alternate);
/* The hue as a glyph on the terminal's background. */
Style theme_ink(const Theme *theme, Hue hue);
/* A middle shade of the hue, in which words can be read on both light and dark backgrounds. */
Style theme_lettering(const Theme *theme, Hue hue);
/* A selected bar, which must stand out among fills. */
Style theme_selected_fill(const Theme *theme);

Hue hue_of_gpu_part(GpuPart part);
Hue hue_of_cpu_part(CpuPart part);
Hue hue_of_label(const Label *label);

/* The stand-in for a character on a terminal without UTF-8. */
uint32_t ascii_for(uint32_t character);
