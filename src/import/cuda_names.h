/* Spells what CUPTI recorded alike, whichever tool collected it, so that their profiles compare. */
#pragma once

#include "trace/trace.h"

/* Without the release that CUPTI appends: cudaLaunchKernel_v7000. The _v2 of cuMemAlloc_v2 is its name. */
StringId cuda_call_name(Trace *trace, const char *name);
/* Demangled. */
StringId cuda_kernel_name(Trace *trace, const char *name);
/* The numbers are CUpti_ActivityMemcpyKind and CUpti_ActivityMemoryKind. */
StringId cuda_copy_name(Trace *trace, uint64_t direction, uint64_t source, uint64_t destination);
StringId cuda_memset_name(Trace *trace, uint64_t destination);
