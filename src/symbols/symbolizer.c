#include "symbols/symbolizer.h"

#include "base/demangle.h"
#include "base/text.h"
#include "symbols/debug_info.h"
#include "symbols/elf_image.h"

#include <elfutils/libdwfl.h>
#include <string.h>

typedef struct {
    uint64_t start, size;
    const char *name;
    int rank; /* of a function's several names, the highest is shown */
} Symbol;

struct Symbolizer {
    ElfImage image;
    char *debug_path;
    Dwfl_Callbacks callbacks;
    Dwfl *session;
    ARRAY(Symbol) symbols;
    DebugInfo debug;
    Dwarf_Addr debug_bias;
};

/* Looks by build id and by debug link, but keeps libdw from downloading, which could take minutes. */
static int find_local_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                                 const char *path, const char *link, GElf_Word checksum, char **found) {
    static const char variable[] = "DEBUGINFOD_URLS";
    const char *value = getenv(variable);
    char *servers = value ? memory_copy_string(value) : NULL;
    unsetenv(variable);
    int descriptor = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (servers)
        setenv(variable, servers, 1);
    free(servers);
    return descriptor;
}

static int by_start_and_rank(const void *left, const void *right) {
    const Symbol *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->rank, b->rank);
}

/* libdw would search the whole table for each address. */
static void list_symbols(Symbolizer *symbolizer, Dwfl_Module *module) {
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        int rank =
            4 * (symbol.st_size > 0) + 2 * (*name != '_') + (GELF_ST_BIND(symbol.st_info) != STB_LOCAL);
        array_push(&symbolizer->symbols, (Symbol){address, symbol.st_size, name, rank});
    }
    array_sort(&symbolizer->symbols, by_start_and_rank);
}

Symbolizer *symbolizer_open(const char *path, const char *build_id) {
    Symbolizer *symbolizer = memory_new(1, sizeof *symbolizer);
    if (!elf_image_open(&symbolizer->image, path) ||
        strcmp(elf_image_build_id(&symbolizer->image).text, build_id) != 0) {
        symbolizer_close(symbolizer);
        return NULL;
    }
    const char *own = getenv(DEBUG_PATH_VARIABLE);
    symbolizer->debug_path = memory_format(":.debug:%s:/usr/lib/debug", own ? own : "");
    symbolizer->callbacks = (Dwfl_Callbacks){.find_debuginfo = find_local_debug_file,
                                             .section_address = dwfl_offline_section_address,
                                             .debuginfo_path = &symbolizer->debug_path};
    symbolizer->session = dwfl_begin(&symbolizer->callbacks);
    Dwfl_Module *module = dwfl_report_elf(symbolizer->session, path, path, -1, 0, true);
    if (module && !dwfl_report_end(symbolizer->session, NULL, NULL)) {
        list_symbols(symbolizer, module);
        debug_info_init(&symbolizer->debug, dwfl_module_getdwarf(module, &symbolizer->debug_bias));
    }
    return symbolizer;
}

void symbolizer_close(Symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    debug_info_free(&symbolizer->debug);
    array_free(&symbolizer->symbols);
    dwfl_end(symbolizer->session);
    elf_image_close(&symbolizer->image);
    free(symbolizer->debug_path);
    free(symbolizer);
}

/* A symbol with no size, as assembly has, names only the function that starts at it. */
static const char *symbol_name(const Symbolizer *symbolizer, uint64_t address, uint64_t function_start) {
    size_t before =
        array_count_before(&symbolizer->symbols, &(Symbol){.start = address + 1}, by_start_and_rank);
    const Symbol *symbol = before ? &symbolizer->symbols.items[before - 1] : NULL;
    return symbol && (symbol->size ? address - symbol->start < symbol->size : symbol->start == function_start)
               ? symbol->name
               : NULL;
}

/* Without a version, or the suffix of a compiler's clone such as ".cold". */
static char *readable_name(const char *symbol) {
    char *plain = memory_format("%.*s", (int)strcspn(symbol + 1, ".@") + 1, symbol);
    char *signature = demangled(plain);
    if (signature)
        free(plain);
    return signature ? signature : plain;
}

static char *source_path(const SourcePlace *place) {
    if (!place->file)
        return NULL;
    bool is_whole = *place->file == '/' || !place->folder || *place->folder != '/';
    char *path =
        is_whole ? memory_copy_string(place->file) : memory_format("%s/%s", place->folder, place->file);
    char *resolved = *path == '/' ? realpath(path, NULL) : NULL;
    if (resolved)
        free(path);
    return resolved ? resolved : path;
}

CodePlaces symbolizer_find(Symbolizer *symbolizer, uint64_t address) {
    CodePlaces result = {.function_start = address};
    SourcePlaces found = {0};
    const char *symbol = NULL;
    if (symbolizer) {
        result.function_start = elf_image_function_start(&symbolizer->image, address);
        symbol = symbol_name(symbolizer, address, result.function_start);
        debug_info_find(&symbolizer->debug, address - symbolizer->debug_bias, &found);
    }
    if (!found.count)
        array_push(&found, (SourcePlace){0});
    if (symbol)
        found.items->name = symbol;
    array_each (place, &found) {
        char *name = place->name && *place->name ? readable_name(place->name) : NULL;
        array_push(&result.places, (CodePlace){name, source_path(place), place->line});
    }
    array_free(&found);
    return result;
}

void code_places_free(CodePlaces *places) {
    array_each (place, &places->places) {
        free(place->name);
        free(place->file);
    }
    array_free(&places->places);
}
