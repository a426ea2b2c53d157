/* Gets records out of CUPTI while the process lives: what is still inside it when the process is killed is
 * lost. Every flush also logs a clock pair. */
#pragma once

#include "cupti/library.h"

/* Flushes on a timer from now on, and once more at exit. Both arguments must outlive the process. */
void flush_start(const Cupti *library, SpoolCupti *spool_status);
/* Delivers the finished records. Not for buffer or resource callbacks, where CUPTI forbids it. */
void flush_now(void);
