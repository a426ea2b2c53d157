/* key-cost PROFILE KEYS: presses seeded timeline keys at 200x50, and prints each one's nanoseconds to a
 * frame. */
#include "app.h"
#include "base/progress.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>

/* Zooming goes in sweeps, so that every level is met at many places. */
static uint32_t next_key(long index, unsigned *seed) {
    enum { SWEEP = 100 };
    static const char others[] = "adadadhjkljk";
    if (index % SWEEP == 0)
        return index / SWEEP % 2 ? 'f' : '0';
    if (rand_r(seed) % 3 == 0)
        return index / SWEEP % 2 ? 's' : 'w';
    char key = others[(size_t)rand_r(seed) % (sizeof others - 1)];
    return (uint32_t)key;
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
    unsigned seed = 1;
    for (long i = 0, count = strtol(argv[2], NULL, 10); i < count; i++) {
        int64_t start = monotonic_ns();
        app_press(&app, (Key){.code = next_key(i, &seed)});
        app_draw(&app);
        printf("%" PRId64 "\n", monotonic_ns() - start);
    }
    bool failed = profile_failure(profile);
    app_free(&app);
    profile_close(profile);
    return failed;
}
