#pragma once

#include "dlperf/profile.h"

/* A network's stored layer totals include the backward work credited to them, which is no part of its calls.
 */
void leave_out_backward(Profile *profile, Totals *totals);
