/* The workload may overwrite a library that the sampler has mapped. Reading past its new end raises SIGBUS,
 * which would end the launcher and lose the profile. */
#pragma once

/* From now on the calling thread reads zeros there. Only one thread at a time may ask. */
void cut_files_read_as_zeros(void);
void cut_files_restore(void);
