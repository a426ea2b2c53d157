#include "report/text_table.h"

#include "base/text.h"
#include "base/units.h"

enum { BAR_WIDTH = 24, SHARE_BAR_WIDTH = 12, NARROWEST_NAME = 16, MOST_FIELDS = 32 };

typedef struct {
    const char *parts[CPU_PART_COUNT]; /* the last is for idle time */
    const char *cut_mark;
} Glyphs;

static const Glyphs *glyphs(void) {
    static const Glyphs unicode = {{"█", "▓", "▒", "▚", "═", "•", "░"}, "…"};
    static const Glyphs ascii = {{"#", "=", "+", "%", "~", "o", "."}, "~"};
    return locale_is_utf8() ? &unicode : &ascii;
}

const char *cut_mark(void) {
    return glyphs()->cut_mark;
}

static const char *part_glyph(int part, int count) {
    return glyphs()->parts[part == count - 1 ? CPU_PART_COUNT - 1 : part];
}

static void append_bar(Buffer *out, const int64_t *parts, int count, int width) {
    int widths[CPU_PART_COUNT];
    apportion(parts, count, width, widths);
    for (int part = 0; part < count; part++)
        buffer_repeat(out, part_glyph(part, count), widths[part]);
}

void append_breakdown(Buffer *out, const int64_t *parts, const char *const *names, int count) {
    int64_t total = 0;
    for (int part = 0; part < count; part++)
        total += parts[part];
    append_bar(out, parts, count, BAR_WIDTH);
    for (int part = 0; part < count; part++)
        if (parts[part])
            buffer_printf(out, "  %s %s %s", part_glyph(part, count), names[part],
                          format_percent(ratio_of(parts[part], total), 0).text);
    array_push(out, '\n');
}

/* Row -1 is the headings. */
static const char *cell_text(Buffer *scratch, const Section *section, long row, size_t field) {
    if (row < 0)
        return section->fields[field].heading;
    scratch->count = 0;
    append_readable(scratch, section_value(section, (size_t)row, field));
    return buffer_text(scratch);
}

/* Takes from the widest text columns until the table fits. Hidden columns have width 0. */
static void fit_columns(const Section *section, size_t rows, int room, int *widths) {
    Buffer scratch = {0};
    for (size_t field = 0; field < section->field_count; field++) {
        bool known = false;
        for (size_t row = 0; row < rows; row++)
            known |= section_value(section, row, field)->type != VALUE_NULL;
        for (long row = -1; known && section->fields[field].heading && row < (long)rows; row++) {
            int width = text_width(cell_text(&scratch, section, row, field));
            widths[field] = MAX(widths[field], width);
        }
        room -= widths[field] ? widths[field] + 2 : 0;
    }
    for (; room < 0; room++) {
        size_t widest = 0;
        for (size_t field = 1; field < section->field_count; field++)
            widest = widths[field] > widths[widest] ? field : widest;
        if (widths[widest] <= NARROWEST_NAME)
            break;
        widths[widest]--;
    }
    array_free(&scratch);
}

static void append_share(Buffer *out, int64_t part, int64_t total) {
    buffer_printf(out, "  %6s ", format_percent(ratio_of(part, total), 1).text);
    append_bar(out, (const int64_t[]){part, total - part}, 2, SHARE_BAR_WIDTH);
}

void append_text_table(Buffer *out, const Section *section, size_t rows, int width) {
    int widths[MOST_FIELDS] = {0};
    fit_columns(section, rows, width - (section->share_field ? SHARE_BAR_WIDTH + 9 : 0), widths);
    int64_t total = 0;
    for (size_t row = 0; section->share_field && row < section_rows(section); row++)
        total += MAX(section_value(section, row, section->share_field)->number, 0);

    bool is_text[MOST_FIELDS] = {0};
    for (size_t field = 0; field < section->field_count; field++)
        is_text[field] = section_field_is_text(section, field);

    Buffer scratch = {0};
    for (long row = -1; row < (long)rows; row++) {
        for (size_t field = 0; field < section->field_count; field++) {
            if (!widths[field])
                continue;
            const char *text = cell_text(&scratch, section, row, field);
            int padding = is_text[field] ? 0 : widths[field] - text_width(text);
            buffer_repeat(out, " ", 2 + padding);
            int used = text_append_clipped(out, text, widths[field], cut_mark());
            buffer_repeat(out, " ", widths[field] - padding - used);
        }
        if (total && row < 0)
            buffer_append_string(out, "   Share");
        else if (total)
            append_share(out, section_value(section, (size_t)row, section->share_field)->number, total);
        array_push(out, '\n');
    }
    array_free(&scratch);
}
