/* key-cost PROFILE KEYS: presses each character of KEYS at 200x50. For each it prints the nanoseconds to a
 * frame, and the longest part of them in which Esc would not have been heard. */
#include "app.h"
#include "base/progress.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>

typedef struct {
    int64_t since, longest;
} Silence;

static bool end_silence(void *context, const char *activity, int percent) {
    (void)activity;
    (void)percent;
    Silence *silence = context;
    int64_t now = monotonic_ns();
    *silence = (Silence){now, MAX(silence->longest, now - silence->since)};
    return false;
}

int main(int argc, char **argv) {
    Error error = {"usage: key-cost PROFILE KEYS"};
    Profile *profile = argc == 3 ? profile_open(argv[1], NULL, &error) : NULL;
    if (!profile) {
        tell_user("%s", error.message);
        return 1;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    App app;
    app_init(&app, profile, argv[1], (Theme){PALETTE_256, false}, 200, 50);
    app_draw(&app);
    Silence silence;
    progress_watch(end_silence, &silence);
    for (const char *key = argv[2]; *key; key++) {
        int64_t start = monotonic_ns();
        silence = (Silence){start, 0};
        app_press(&app, (Key){.code = (unsigned char)*key});
        app_draw(&app);
        end_silence(&silence, NULL, 0);
        printf("%" PRId64 " %" PRId64 "\n", silence.since - start, silence.longest);
    }
    progress_watch(NULL, NULL);
    bool failed = profile_failure(profile);
    app_free(&app);
    profile_close(profile);
    return failed;
}
