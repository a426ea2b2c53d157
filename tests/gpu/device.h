/* What the GPU check's workload needs beyond plain runtime calls: device.cu on a GPU, and a double elsewhere.
 */
#pragma once

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaStream_t device_stream(void);
/* Launches a kernel called "spin" that lasts about this long. */
void device_spin(int64_t ns);
/* The time that `launch_work`'s kernels take by CUDA events. It waits for them. */
int64_t device_time_ns(void (*launch_work)(void));
void device_uuid(unsigned char uuid[16]);
void device_allocate_and_free(size_t bytes);

#ifdef __cplusplus
}
#endif
