#include "widgets/histogram.h"

#include "base/units.h"
#include "widgets/bars.h"

enum { EIGHTHS = 8, WIDEST_BIN = 4 };

void draw_upright_bar(Canvas *canvas, Rect area, int64_t value, int64_t full, Style style) {
    int left = (int)(MIN(ratio_of(value, full), 1) * area.height * EIGHTHS + 0.5);
    left = MAX(left, value > 0);
    for (int y = area.y + area.height - 1; left > 0 && y >= area.y; y--, left -= EIGHTHS)
        canvas_fill(canvas, (Rect){area.x, y, area.width, 1}, level_glyph(MIN(left, EIGHTHS), EIGHTHS),
                    style);
}

static int64_t sum_of(const int64_t *bins, int first, int end) {
    int64_t sum = 0;
    for (int bin = first; bin < end; bin++)
        sum = MIN(sum + bins[bin], INT64_MAX / 2);
    return sum;
}

int draw_histogram(Canvas *canvas, Rect area, const int64_t *bins, int count, int marked, Hue hue) {
    if (area.width <= 0)
        return 0;
    int joined = (count + area.width - 1) / area.width, width = CLAMP(area.width / count, 1, WIDEST_BIN),
        used = 0;
    int64_t tallest = 0;
    for (int bin = 0; bin < count; bin += joined)
        tallest = MAX(tallest, sum_of(bins, bin, MIN(bin + joined, count)));
    for (int bin = 0; bin < count; bin += joined, used += width) {
        bool is_marked = marked >= bin && marked < bin + joined;
        draw_upright_bar(canvas, (Rect){area.x + used, area.y, width, area.height},
                         sum_of(bins, bin, MIN(bin + joined, count)), tallest,
                         is_marked ? theme_text(&canvas->theme, ROLE_WARNING)
                                   : theme_ink(&canvas->theme, hue));
    }
    return used;
}
