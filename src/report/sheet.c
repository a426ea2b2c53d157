#include "report/sheet.h"

#include "base/text.h"
#include "report/text_table.h"

#include <errno.h>
#include <string.h>

Section *sheet_section(Sheet *sheet, const char *name, JsonShape shape, const Field *fields, size_t count) {
    assert(sheet->count < MOST_SHEET_SECTIONS);
    sheet->names[sheet->count] = name;
    sheet->shapes[sheet->count] = shape;
    sheet->sections[sheet->count] = (Section){.fields = fields, .field_count = count};
    return &sheet->sections[sheet->count++];
}

__attribute__((format(printf, 3, 0))) static void add_line(Sheet *sheet, const char *opening,
                                                           const char *format, va_list arguments) {
    char *text = memory_vformat(format, arguments);
    buffer_append_string(&sheet->text, opening);
    (sheet->format == FORMAT_MARKDOWN ? append_markdown_text : text_append_safe)(&sheet->text, text);
    array_push(&sheet->text, '\n');
    free(text);
}

static void leave_blank_line(Buffer *text) {
    buffer_append(text, "\n", text->count > 1 && text->items[text->count - 2] != '\n');
}

void sheet_heading(Sheet *sheet, const char *format, ...) {
    bool markdown = sheet->format == FORMAT_MARKDOWN;
    leave_blank_line(&sheet->text);
    va_list arguments;
    va_start(arguments, format);
    add_line(sheet, markdown ? "### " : "", format, arguments);
    va_end(arguments);
    buffer_append(&sheet->text, "\n", markdown);
}

void sheet_line(Sheet *sheet, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(sheet, sheet->format == FORMAT_MARKDOWN ? "- " : "  ", format, arguments);
    va_end(arguments);
}

static void trim_line_ends(Buffer *text, size_t start) {
    size_t kept = start;
    for (size_t i = start; i < text->count; i++) {
        while (text->items[i] == '\n' && kept > start && text->items[kept - 1] == ' ')
            kept--;
        text->items[kept++] = text->items[i];
    }
    text->count = kept;
}

void sheet_table(Sheet *sheet, Section *section) {
    size_t rows = section_rows(section);
    Field *fields = arena_new(&sheet->arena, section->field_count * sizeof *fields);
    for (size_t field = 0; field < section->field_count; field++)
        for (size_t row = 0; row < rows; row++)
            if (section_value(section, row, field)->type != VALUE_NULL)
                fields[field] = section->fields[field];
    section->fields = fields;
    if (rows && sheet->format == FORMAT_MARKDOWN) {
        leave_blank_line(&sheet->text);
        append_markdown_table(&sheet->text, section, rows, true);
        array_push(&sheet->text, '\n');
    } else if (rows) {
        size_t start = sheet->text.count;
        append_text_table(&sheet->text, section, rows, sheet->width);
        trim_line_ends(&sheet->text, start);
    }
    array_free(&section->values);
}

const char *sheet_printf(Sheet *sheet, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    const char *kept = arena_copy(&sheet->arena, text, strlen(text));
    free(text);
    return kept;
}

Value sheet_figure(Sheet *sheet, Figure figure) {
    return (Value){VALUE_FIGURE, .text = arena_copy(&sheet->arena, figure.text, strlen(figure.text))};
}

static void append_json(Buffer *out, const Sheet *sheet) {
    buffer_printf(out, "{\n  \"schema\": %d", REPORT_SCHEMA);
    for (unsigned i = 0; i < sheet->count; i++) {
        const Section *section = &sheet->sections[i];
        if (sheet->shapes[i] != AT_TOP_LEVEL)
            buffer_printf(out, ",\n  \"%s\": ", sheet->names[i]);
        if (sheet->shapes[i] == AS_LIST)
            append_json_list(out, section);
        if (sheet->shapes[i] == AS_OBJECT)
            append_json_row(out, section, 0);
        for (size_t field = 0; sheet->shapes[i] == AT_TOP_LEVEL && field < section->field_count; field++) {
            buffer_printf(out, ",\n  \"%s\": ", section->fields[field].key);
            append_exact(out, section_value(section, 0, field));
        }
    }
    buffer_append_string(out, "\n}\n");
}

bool sheet_finish(Sheet *sheet, FILE *out, Error *error) {
    if (sheet->format == FORMAT_JSON)
        append_json(&sheet->text, sheet);
    if (sheet->format == FORMAT_CSV)
        append_csv(&sheet->text, sheet->sections, sheet->names, (1U << sheet->count) - 1);
    bool ok = (fputs(buffer_text(&sheet->text), out) != EOF && !fflush(out)) ||
              error_set(error, "cannot write the report: %s", strerror(errno));
    for (unsigned i = 0; i < sheet->count; i++)
        array_free(&sheet->sections[i].values);
    array_free(&sheet->text);
    arena_free(&sheet->arena);
    return ok;
}
