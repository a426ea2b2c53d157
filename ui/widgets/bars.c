#include "widgets/bars.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>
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

typedef struct {
    const Parts *parts;
    int64_t total;
    bool compact; /* with no swatches: each name has its part's colour */
} Legend;

static const char *legend_name(const Legend *legend, int part) {
    const char *name = legend->parts->names[part];
    return legend->compact && name == gpu_part_names[GPU_COMMUNICATION] ? "comm." : name;
}

static Figure legend_share(const Legend *legend, int part) {
    return format_percent(ratio_of(legend->parts->ns[part], legend->total), 0);
}

/* Picks the largest parts that fit. False if one of some size was left out. */
static bool choose_entries(const Legend *legend, int room, bool *shown) {
    enum { GAP = 2, SWATCH = 2, NEGLIGIBLE = 50 };
    const Parts *parts = legend->parts;
    memset(shown, 0, (size_t)parts->count * sizeof *shown);
    for (room += GAP;;) {
        int largest = -1;
        for (int part = 0; part < parts->count; part++)
            if (!shown[part] && parts->ns[part] && (largest < 0 || parts->ns[part] > parts->ns[largest]))
                largest = part;
        if (largest < 0)
            return true;
        room -= (legend->compact ? 0 : SWATCH) + text_width(legend_name(legend, largest)) + 1 +
                text_width(legend_share(legend, largest).text) + GAP;
        if (room < 0)
            return parts->ns[largest] < legend->total / NEGLIGIBLE;
        shown[largest] = true;
    }
}

void draw_legend(Pen *pen, const Parts *parts) {
    Legend legend = {.parts = parts};
    for (int part = 0; part < parts->count; part++)
        legend.total += parts->ns[part];
    bool shown[CPU_PART_COUNT];
    legend.compact = !choose_entries(&legend, pen->end - pen->x, shown);
    choose_entries(&legend, pen->end - pen->x, shown);
    const Theme *theme = &pen->canvas->theme;
    for (int part = 0; part < parts->count; part++) {
        if (!shown[part])
            continue;
        if (!legend.compact) {
            draw_part(pen, parts, part, 1, U'■');
            pen->x++;
        }
        pen->x += canvas_text(pen->canvas, pen->x, pen->y, pen->end - pen->x, legend_name(&legend, part),
                              legend.compact ? theme_lettering(theme, parts->hues[part])
                                             : theme_text(theme, ROLE_DIM));
        pen_printf(pen, ROLE_TEXT, " %s", legend_share(&legend, part).text);
        pen->x += 2;
    }
}

uint32_t level_glyph(int share, int full_share) {
    static const char32_t levels[] = U"_▁▂▃▄▅▆▇█";
    return levels[CLAMP((share * 8 + full_share / 2) / full_share, 0, 8)];
}
