/* Stacks as flamegraph.pl, speedscope and inferno read them: "main;load;parse 42" on each line. */
#pragma once

#include "dlperf/hotspots.h"

#include <stdio.h>

/* The caller checks the file and the profile for failures. */
void export_folded(FILE *file, Profile *profile, const SampleFocus *focus);
