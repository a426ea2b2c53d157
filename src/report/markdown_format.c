#include "base/text.h"
#include "report/findings.h"

#include <string.h>

enum { WIDEST_NAME = 100 };

/* Text from a trace must not become markup, a link or a mention. */
void append_markdown_text(Buffer *out, const char *text) {
    uint32_t last = 0;
    for (uint32_t character; (character = text_next_safe(&text)); last = character) {
        bool is_in_address =
            (character == '/' && last == ':') ||
            (character == '.' && out->count >= 3 && !strncasecmp(array_last(out) - 2, "www", 3));
        buffer_append(out, "\\", is_in_address);
        buffer_append(out, "\\", character < 0x80 && strchr("\\`*_[]<>|&~$@#!", (int)character));
        utf8_append(out, character);
    }
}

static void append_cell(Buffer *out, const Value *value, bool clip) {
    Buffer readable = {0}, safe = {0};
    append_readable(&readable, value);
    text_append_clipped(&safe, buffer_text(&readable), clip ? WIDEST_NAME : INT32_MAX, "...");
    buffer_append_string(out, "| ");
    (value->type == VALUE_TEXT ? append_markdown_text : buffer_append_string)(out, buffer_text(&safe));
    array_push(out, ' ');
    array_free(&readable);
    array_free(&safe);
}

void append_markdown_table(Buffer *out, const Section *section, size_t rows, bool clip) {
    for (size_t field = 0; field < section->field_count; field++)
        if (section->fields[field].heading)
            buffer_printf(out, "| %s ", section->fields[field].heading);
    buffer_append_string(out, "|\n");
    for (size_t field = 0; field < section->field_count; field++)
        if (section->fields[field].heading)
            buffer_append_string(out, section_field_is_text(section, field) ? "|---" : "|--:");
    buffer_append_string(out, "|\n");

    for (size_t row = 0; row < rows; row++) {
        for (size_t field = 0; field < section->field_count; field++)
            if (section->fields[field].heading)
                append_cell(out, section_value(section, row, field), clip);
        buffer_append_string(out, "|\n");
    }
}

static void append_table(Buffer *out, const Report *report, SectionKind kind) {
    const Section *section = &report->sections[kind];
    size_t shown = rows_to_show(report, section);
    append_markdown_table(out, section, shown, kind >= SECTION_OP_TYPES);
    if (shown < section_rows(section))
        buffer_printf(out, "\n%zu more with `--section %s`.\n", section_rows(section) - shown,
                      report_section_names[kind]);
}

void write_markdown(Buffer *out, const Report *report) {
    for (SectionKind kind = 0; kind < SECTION_COUNT; kind++) {
        bool empty = !section_rows(&report->sections[kind]);
        if (!report_shows(report, kind))
            continue;
        buffer_printf(out, "%s## %s\n\n", out->count ? "\n" : "", report->sections[kind].title);
        if (kind == SECTION_FINDINGS)
            append_findings(out, report, true);
        else if (empty)
            buffer_append_string(out, kind == SECTION_DEVICES ? "No GPU data.\n" : "None.\n");
        else
            append_table(out, report, kind);
    }
}
