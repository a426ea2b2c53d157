#include "theme.h"

#include <uchar.h>

enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE, BLACK_256 = 16 };

/* The commonest hues follow the Okabe-Ito set, which stays distinct with colour blindness. */
static const struct {
    int16_t main, alternate, lettering, basic;
} hues[HUE_COUNT] = {
    [CATEGORY_CONVOLUTION] = {74, 110, 32, CYAN},
    [CATEGORY_MATMUL] = {72, 108, 29, GREEN},
    [CATEGORY_ATTENTION] = {175, 181, 133, MAGENTA},
    [CATEGORY_NORMALIZATION] = {185, 186, 100, YELLOW},
    [CATEGORY_ACTIVATION] = {173, 180, 130, RED},
    [CATEGORY_POOLING] = {80, 116, 30, CYAN},
    [CATEGORY_ELEMENTWISE] = {141, 147, 98, MAGENTA},
    [CATEGORY_REDUCTION] = {143, 144, 101, GREEN},
    [CATEGORY_LAYOUT] = {103, 146, 103, BLUE},
    [CATEGORY_COPY] = {214, 215, 136, YELLOW},
    [CATEGORY_COMMUNICATION] = {168, 174, 168, RED},
    [CATEGORY_OTHER] = {247, 249, 244, WHITE},
    [HUE_FUNCTION] = {67, 110, 67, BLUE},
    [HUE_PREDICT] = {39, 75, 32, CYAN},
    [HUE_LOOP] = {109, 152, 66, GREEN},
    [HUE_CALL] = {73, 109, 30, CYAN},
    [HUE_MUTED] = {243, 245, 243, WHITE},
    [HUE_SLOWER] = {167, 174, 167, RED},
    [HUE_FASTER] = {69, 111, 69, BLUE},
};

Style theme_text(const Theme *theme, Role role) {
    static const struct {
        int16_t rich, basic;
        uint16_t attributes;
    } roles[ROLE_COUNT] = {
        [ROLE_TEXT] = {DEFAULT_COLOUR, DEFAULT_COLOUR, 0},
        [ROLE_STRONG] = {DEFAULT_COLOUR, DEFAULT_COLOUR, STYLE_BOLD},
        [ROLE_DIM] = {244, DEFAULT_COLOUR, 0},
        [ROLE_FAINT] = {242, DEFAULT_COLOUR, 0},
        [ROLE_ACCENT] = {32, CYAN, STYLE_BOLD},
        [ROLE_WARNING] = {166, RED, STYLE_BOLD},
        [ROLE_SELECTED] = {DEFAULT_COLOUR, DEFAULT_COLOUR, STYLE_REVERSE | STYLE_BOLD},
    };
    const int16_t colours[] = {DEFAULT_COLOUR, roles[role].basic, roles[role].rich};
    return (Style){colours[theme->palette], DEFAULT_COLOUR, roles[role].attributes};
}

Style theme_fill(const Theme *theme, Hue hue, bool alternate) {
    if (theme->palette == PALETTE_256)
        return (Style){BLACK_256, alternate ? hues[hue].alternate : hues[hue].main, 0};
    if (theme->palette == PALETTE_8)
        return (Style){hues[hue].basic == BLUE ? WHITE : BLACK, hues[hue].basic, 0};
    return (Style){DEFAULT_COLOUR, DEFAULT_COLOUR, STYLE_REVERSE};
}

Style theme_ink(const Theme *theme, Hue hue) {
    /* White would vanish on a light background. */
    const int16_t colours[] = {DEFAULT_COLOUR, hues[hue].basic == WHITE ? DEFAULT_COLOUR : hues[hue].basic,
                               hues[hue].main};
    return (Style){colours[theme->palette], DEFAULT_COLOUR, 0};
}

Style theme_lettering(const Theme *theme, Hue hue) {
    Style style = theme_ink(theme, hue);
    if (theme->palette == PALETTE_256)
        style.foreground = hues[hue].lettering;
    return style;
}

Style theme_selected_fill(const Theme *theme) {
    /* Without colour every bar is reversed, and with 8 reverse video looks like the white fill. */
    uint16_t attributes = theme->palette == PALETTE_256 ? STYLE_REVERSE : STYLE_UNDERLINE;
    return (Style){DEFAULT_COLOUR, DEFAULT_COLOUR, attributes | STYLE_BOLD};
}

Hue hue_of_gpu_part(GpuPart part) {
    static const int by_part[GPU_PART_COUNT] = {CATEGORY_CONVOLUTION,   CATEGORY_COMMUNICATION, CATEGORY_COPY,
                                                CATEGORY_NORMALIZATION, CATEGORY_OTHER,         HUE_MUTED};
    return by_part[part];
}

Hue hue_of_cpu_part(CpuPart part) {
    static const int by_part[CPU_PART_COUNT] = {
        HUE_FUNCTION,       HUE_CALL,       CATEGORY_COPY, CATEGORY_NORMALIZATION,
        CATEGORY_ATTENTION, CATEGORY_OTHER, HUE_MUTED};
    return by_part[part];
}

Hue hue_of_label(const Label *label) {
    if (label->flags & FLAG_PREDICT)
        return HUE_PREDICT;
    switch (label->row) {
    case ROW_LAYERS:
    case ROW_OPERATORS:
    case ROW_STREAM:
        return label->category;
    case ROW_API:
        return hue_of_cpu_part(label->part);
    case ROW_LOOPS:
        return HUE_LOOP;
    case ROW_PYTHON:
    case ROW_GPU_WAITS:
        return HUE_MUTED;
    case ROW_OVERHEAD:
        return (Hue)CATEGORY_ACTIVATION;
    default:
        return HUE_FUNCTION;
    }
}

uint32_t ascii_for(uint32_t character) {
    static const char32_t rich[] = U"█▓▒░▚═•▁▂▃▄▅▆▇▏▎▍▌▋▊│─◆▾▸›…·µ×←→↑↓■";
    static const char plain[] = "#=+.%~o_..::==||||I#|-*-+>~-ux<>^v#";
    _Static_assert(LENGTH(rich) == LENGTH(plain), "each character needs its stand-in");
    for (size_t i = 0; character >= 0x80 && rich[i]; i++)
        if (rich[i] == character)
            return (uint32_t)plain[i];
    return character < 0x80 ? character : '?';
}
