#include "base/text.h"
#include "report/section.h"

#include <inttypes.h>

void append_exact(Buffer *out, const Value *value) {
    if (value->type == VALUE_NUMBER || value->type == VALUE_DURATION)
        buffer_printf(out, "%" PRId64, value->number);
    else if (value->type == VALUE_RATIO)
        buffer_printf(out, "%.15g", value->ratio);
    else if (value->type == VALUE_BOOL)
        buffer_append_string(out, value->number ? "true" : "false");
    else if (value->type == VALUE_JSON)
        buffer_append_string(out, value->text);
    else if (value->type == VALUE_LIST)
        buffer_printf(out, "[%s]", value->text);
    else if (value->type == VALUE_TEXT)
        text_append_json(out, value->text);
    else
        buffer_append_string(out, "null");
}

void append_json_row(Buffer *out, const Section *section, size_t row) {
    for (size_t field = 0; field < section->field_count; field++) {
        buffer_printf(out, "%s\"%s\": ", field ? ", " : "{", section->fields[field].key);
        append_exact(out, section_value(section, row, field));
    }
    array_push(out, '}');
}

void append_json_list(Buffer *out, const Section *section) {
    for (size_t row = 0; row < section_rows(section); row++) {
        buffer_append_string(out, row ? ",\n    " : "[\n    ");
        append_json_row(out, section, row);
    }
    buffer_append_string(out, section_rows(section) ? "\n  ]" : "[]");
}

void write_json(Buffer *out, const Report *report) {
    buffer_printf(out, "{\n  \"schema\": %d", REPORT_SCHEMA);
    for (SectionKind kind = 0; kind < SECTION_COUNT; kind++) {
        const Section *section = &report->sections[kind];
        if (!report_has(report, kind))
            continue;
        buffer_printf(out, ",\n  \"%s\": ", report_section_names[kind]);
        if (kind == SECTION_PROFILE)
            append_json_row(out, section, 0);
        else
            append_json_list(out, section);
    }
    buffer_append_string(out, "\n}\n");
}
