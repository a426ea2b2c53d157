/* The profile opener, and all that reads an open profile. The input's first bytes choose a profile and what
 * to do with it, and the rest is a list of edits to it. */
#include "app.h"
#include "fuzz.h"
#include "store/store.h"

#include <string.h>

enum { RECORDING, SYNTHETIC, ENGINE, PROFILE_COUNT };
enum { USE_REPORT, USE_VIEWS, USE_MERGE, USE_COUNT };
enum { WHICH_AT, USE_AT, CHOICES_AT };

static Victim victims[PROFILE_COUNT];
static char *path;

void fuzz_set_up(void) {
    Buffer files[SPOOL_FILE_COUNT] = {0};
    char *folder = fuzz_path("spool");
    spool_sample_make(files);
    spool_sample_write(files, folder);
    const char *const engine[] = {FUZZ_FOLDER "/seeds/trtexec-profile.json",
                                  FUZZ_FOLDER "/seeds/trtexec-graph.json"};
    victim_init(&victims[RECORDING], fuzz_make_profile((const char *[]){folder}, 1));
    victim_init(&victims[SYNTHETIC],
                fuzz_make_profile((const char *[]){FUZZ_FOLDER "/../../testdata/synthetic-vae-gpu.json"}, 1));
    victim_init(&victims[ENGINE], fuzz_make_profile(engine, LENGTH(engine)));
    for (int i = 0; i < SPOOL_FILE_COUNT; i++)
        array_free(&files[i]);
    free(folder);
    path = fuzz_path("edited.dlperf");
}

/* Goes to a view, and presses keys that do something there. */
static void use_views(Profile *profile, const uint8_t *choices, size_t count) {
    static const char view_keys[] = "11222345x";
    App app;
    app_init(&app, profile, "fuzz", (Theme){PALETTE_256, false}, 60, 20);
    app_press(&app, (Key){.code = (uint32_t)view_keys[choices[0] % strlen(view_keys)]});
    for (size_t i = 1; i < count && !profile_failure(profile); i++) {
        IdArray keys = {0};
        for (const Binding *binding = bindings; binding->action; binding++)
            if (binding_applies(binding, app.view) && binding->action < ACTION_TIMELINE)
                array_push(&keys, binding->keys[0]);
        app_press(&app, (Key){keys.count ? keys.items[choices[i] % keys.count] : 0, 30, 8});
        array_free(&keys);
    }
    if (!profile_failure(profile))
        app_draw(&app);
    app_free(&app);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { CHOICES = 6 };
    static const int shares[] = {RECORDING, RECORDING, RECORDING, SYNTHETIC, ENGINE};
    if (size < EDIT_SIZE)
        return 0;
    Error error;
    victim_write(&victims[shares[data[WHICH_AT] % LENGTH(shares)]], data + EDIT_SIZE, size - EDIT_SIZE, path);
    Profile *profile = store_open(path, &error);
    fuzz_require(profile || size >= 2 * (size_t)EDIT_SIZE, "the unedited profile does not open");
    if (!profile)
        return 0;
    if (data[USE_AT] % USE_COUNT == USE_REPORT) {
        fuzz_report(profile, data[CHOICES_AT], &error);
    } else if (data[USE_AT] % USE_COUNT == USE_VIEWS) {
        use_views(profile, data + CHOICES_AT, CHOICES);
    } else {
        Trace trace;
        trace_init(&trace);
        fuzz_analyse(&trace, store_read_trace(profile, &trace, &error), data, size);
    }
    profile_close(profile);
    return 0;
}
