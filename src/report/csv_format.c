/* Always one rectangular table. Several sections share it: `section` says which a row is from, and the
 * other columns are the union of their fields. */
#include "base/text.h"
#include "report/section.h"

#include <string.h>

static void append_text(Buffer *out, const char *text) {
    Buffer safe = {0};
    text_append_safe(&safe, text);
    text = buffer_text(&safe);
    bool quoted = strpbrk(text, "\",;");
    char first = text[strspn(text, " ")];
    buffer_append(out, "\"", quoted);
    /* A spreadsheet would run these as formulas. */
    buffer_append(out, "'", first && strchr("=+-@", first));
    for (; *text; text++)
        buffer_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_append(out, "\"", quoted);
    array_free(&safe);
}

static void append_cell(Buffer *out, const Section *section, size_t row, const char *key) {
    for (size_t field = 0; field < section->field_count; field++) {
        const Value *value = section_value(section, row, field);
        if (strcmp(section->fields[field].key, key) != 0 || value->type == VALUE_NULL)
            continue;
        if (value->type == VALUE_TEXT || value->type == VALUE_LIST || value->type == VALUE_JSON)
            append_text(out, value->text);
        else
            append_exact(out, value);
    }
}

void append_csv(Buffer *out, const Section *sections, const char *const *names, unsigned chosen) {
    Pool keys = {0};
    bool shared = __builtin_popcount(chosen) != 1;
    for (unsigned kind = 0; chosen >> kind; kind++)
        for (size_t i = 0; chosen >> kind & 1 && i < sections[kind].field_count; i++)
            pool_intern(&keys, sections[kind].fields[i].key, strlen(sections[kind].fields[i].key));

    buffer_append_string(out, shared ? "section," : "");
    for (uint32_t key = 0; key < pool_count(&keys); key++)
        buffer_printf(out, "%s%c", (const char *)pool_get(&keys, key),
                      key + 1 < pool_count(&keys) ? ',' : '\n');
    for (unsigned kind = 0; chosen >> kind; kind++) {
        for (size_t row = 0; chosen >> kind & 1 && row < section_rows(&sections[kind]); row++) {
            if (shared)
                buffer_printf(out, "%s,", names[kind]);
            for (uint32_t key = 0; key < pool_count(&keys); key++) {
                append_cell(out, &sections[kind], row, pool_get(&keys, key));
                array_push(out, key + 1 < pool_count(&keys) ? ',' : '\n');
            }
        }
    }
    pool_free(&keys);
}

void write_csv(Buffer *out, const Report *report) {
    unsigned chosen = report->options->sections;
    append_csv(out, report->sections, report_section_names, chosen ? chosen : (1U << SECTION_COUNT) - 1);
}
