/* The last step of adding up a scan sorts all that it gathered, and has no place to ask about stopping. So
 * it runs on a thread, which is left to end by itself if the profile is interrupted. */
#pragma once

#include "dlperf/profile.h"

/* Both may outlive the profile, so they use nothing but their state. */
typedef struct {
    void (*run)(void *state);
    void (*discard)(void *state); /* frees the result that nobody waited for */
} LastStep;

/* Runs the step on `state`, which is moved and so must not point into itself. If the profile is interrupted,
 * the state is taken over and zeroed. */
void take_last_step(Profile *profile, LastStep step, void *state, size_t size);
