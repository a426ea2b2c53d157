#include "export/folded.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* A Python name such as "forward" means little without its file. */
static char *frame_text(Profile *profile, const Function *function) {
    Buffer text = {0};
    text_append_safe(&text, profile_string(profile, function->name));
    if (function->kind == FUNCTION_PYTHON) {
        buffer_append_string(&text, " (");
        text_append_safe(&text, basename(profile_string(profile, function->file)));
        buffer_append_string(&text, ")");
    }
    array_each (character, &text)
        *character = *character == ';' ? ':' : *character;
    buffer_text(&text);
    return text.items;
}

void export_folded(FILE *file, Profile *profile, const SampleFocus *focus) {
    Stacks stacks = profile_stacks(profile);
    Hotspots hotspots = profile_hotspots(profile, &stacks, focus);
    char **texts = memory_new(stacks.functions.count, sizeof *texts);
    IdArray path = {0};
    array_each (leaf, &hotspots.nodes) {
        for (const FlameNode *node = leaf; leaf->self && node->depth;
             node = &hotspots.nodes.items[node->parent])
            array_push(&path, node->function);
        while (path.count) {
            uint32_t function = path.items[--path.count];
            if (!texts[function])
                texts[function] = frame_text(profile, &stacks.functions.items[function]);
            fputs(texts[function], file);
            fputc(path.count ? ';' : ' ', file);
        }
        if (leaf->self)
            fprintf(file, "%" PRId64 "\n", leaf->self);
    }
    for (size_t id = 0; id < stacks.functions.count; id++)
        free(texts[id]);
    free(texts);
    array_free(&path);
    hotspots_free(&hotspots);
    stacks_free(&stacks);
}
