#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdbool.h>

enum { DEEPEST_NESTING = 128 };

static int by_start(const void *left, const void *right) {
    return COMPARE(((const CodeRange *)left)->start, ((const CodeRange *)right)->start);
}

static void add_ranges(CodeRanges *ranges, Dwarf_Die *entry, uint32_t unit) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        if (start && start < end) /* the linker moves discarded code to 0 */
            array_push(ranges, (CodeRange){start, end, *entry, unit});
}

static CodeRange *find_range(const CodeRanges *ranges, uint64_t address) {
    size_t before = array_count_before(ranges, &(CodeRange){.start = address + 1}, by_start);
    return before && address < ranges->items[before - 1].end ? &ranges->items[before - 1] : NULL;
}

void debug_info_init(DebugInfo *info, Dwarf *dwarf) {
    *info = (DebugInfo){0};
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL; dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL);) {
        add_ranges(&info->units, &entry, (uint32_t)info->functions.count);
        array_push(&info->functions, (CodeRanges){0});
    }
    array_sort(&info->units, by_start);
}

void debug_info_free(DebugInfo *info) {
    array_each (functions, &info->functions)
        array_free(functions);
    array_free(&info->functions);
    array_free(&info->units);
}

/* Lambdas and OpenMP regions are described inside other functions, so it looks everywhere. */
static void list_functions(CodeRanges *functions, Dwarf_Die *parent, int depth) {
    Dwarf_Die child;
    for (int done = depth > DEEPEST_NESTING || dwarf_child(parent, &child); !done;
         done = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_ranges(functions, &child, 0);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
            list_functions(functions, &child, depth + 1);
    }
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) ? 0 : value;
}

static const char *function_name(Dwarf_Die *entry) {
    const char *mangled = text_attribute(entry, DW_AT_linkage_name);
    return mangled && mangled[0] == '_' && mangled[1] == 'Z' ? mangled : text_attribute(entry, DW_AT_name);
}

/* Moves to the block or inlined call inside `scope` that holds the address. */
static bool descend(Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die child;
    for (int done = dwarf_child(scope, &child); !done; done = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static void add_inlined_calls(Dwarf_Die *unit, Dwarf_Die scope, uint64_t address, SourcePlaces *places) {
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (int depth = 0; depth < DEEPEST_NESTING && descend(&scope, address); depth++) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        SourcePlace *caller = array_last(places), callee = {function_name(&scope), .folder = caller->folder};
        caller->file = dwarf_filesrc(files, number_attribute(&scope, DW_AT_call_file), NULL, NULL);
        caller->line = (uint32_t)number_attribute(&scope, DW_AT_call_line);
        array_push(places, callee);
    }
}

void debug_info_find(DebugInfo *info, uint64_t address, SourcePlaces *places) {
    CodeRange *unit = find_range(&info->units, address);
    if (!unit)
        return;
    CodeRanges *functions = &info->functions.items[unit->unit];
    if (!functions->items) {
        array_reserve(functions, 1);
        list_functions(functions, &unit->entry, 0);
        array_sort(functions, by_start);
    }
    CodeRange *function = find_range(functions, address);
    array_push(places, (SourcePlace){function ? function_name(&function->entry) : NULL,
                                     .folder = text_attribute(&unit->entry, DW_AT_comp_dir)});
    if (function)
        add_inlined_calls(&unit->entry, function->entry, address, places);
    Dwarf_Line *line = dwarf_getsrc_die(&unit->entry, address);
    int number = 0;
    if (line && !dwarf_lineno(line, &number)) {
        array_last(places)->file = dwarf_linesrc(line, NULL, NULL);
        array_last(places)->line = (uint32_t)MAX(number, 0);
    }
}
