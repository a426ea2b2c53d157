#include "widgets/bars.h"

#include "base/text.h"
#include "base/units.h"

#include <uchar.h>

Parts gpu_parts(const int64_t ns[GPU_PART_COUNT]) {
    Parts parts = {.count = GPU_PART_COUNT, .names = gpu_part_names};
    for (int part = 0; part < parts.count; part++) {
        parts.ns[part] = ns[part];
        parts.hues[part] = hue_of_gpu_part(part);
    }
    return parts;
}

Parts cpu_parts(const int64_t ns[CPU_PART_COUNT]) {
    Parts parts = {.count = CPU_PART_COUNT, .names = cpu_part_names};
    for (int part = 0; part < parts.count; part++) {
        parts.ns[part] = ns[part];
        parts.hues[part] = hue_of_cpu_part(part);
    }
    return parts;
}

Parts gauge_parts(double ratio, Hue hue) {
    enum { SCALE = 1 << 20 };
    int64_t filled = (int64_t)(CLAMP(ratio, 0, 1) * SCALE);
    return (Parts){2, {filled, SCALE - filled}, {hue, HUE_MUTED}, NULL};
}

static void draw_part(Pen *pen, const Parts *parts, int part, int width, uint32_t solid) {
    static const char32_t patterns[] = U"█▓▒▚═•";
    const Theme *theme = &pen->canvas->theme;
    bool plain = theme->palette != PALETTE_256 || theme->ascii;
    uint32_t glyph = part == parts->count - 1 ? U'░' : plain ? patterns[part] : solid;
    Style style =
        glyph == ' ' ? theme_fill(theme, parts->hues[part], false) : theme_ink(theme, parts->hues[part]);
    width = CLAMP(pen->end - pen->x, 0, width);
    canvas_fill(pen->canvas, (Rect){pen->x, pen->y, width, 1}, glyph, style);
    pen->x += width;
}

void draw_bar(Pen *pen, const Parts *parts, int width) {
    int widths[CPU_PART_COUNT];
    apportion(parts->ns, parts->count, MAX(width, 0), widths);
    for (int part = 0; part < parts->count; part++)
        draw_part(pen, parts, part, widths[part], ' ');
}

void draw_legend(Pen *pen, const Parts *parts) {
    enum { DECORATION = 5 }; /* the swatch, two spaces within the entry and two after it */
    int64_t total = 0;
    for (int part = 0; part < parts->count; part++)
        total += parts->ns[part];
    bool shown[CPU_PART_COUNT] = {0};
    for (int room = pen->end - pen->x + 2;;) {
        int largest = -1;
        for (int part = 0; part < parts->count; part++)
            if (!shown[part] && parts->ns[part] && (largest < 0 || parts->ns[part] > parts->ns[largest]))
                largest = part;
        if (largest < 0)
            break;
        room -= DECORATION + text_width(parts->names[largest]) +
                text_width(format_percent(ratio_of(parts->ns[largest], total), 0).text);
        if (room < 0)
            break;
        shown[largest] = true;
    }
    for (int part = 0; part < parts->count; part++) {
        if (!shown[part])
            continue;
        draw_part(pen, parts, part, 1, U'■');
        pen_printf(pen, ROLE_DIM, " %s ", parts->names[part]);
        pen_write(pen, ROLE_TEXT, format_percent(ratio_of(parts->ns[part], total), 0).text);
        pen->x += 2;
    }
}

uint32_t level_glyph(int share, int full_share) {
    static const char32_t levels[] = U"_▁▂▃▄▅▆▇█";
    return levels[CLAMP((share * 8 + full_share / 2) / full_share, 0, 8)];
}
