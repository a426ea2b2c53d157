/* Injected in place of the collector, this saves CUPTI's buffers as they come, to serve as test fixtures.
 * RAW_BUFFERS names the file. It holds the API version, and then for each buffer its size, its bytes, and
 * the names of its kernels in order, each ending in NUL. The version and sizes take 8 bytes each. */
#include "core/collector.h"
#include "cupti/library.h"
#include "cupti/records.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = 1 << 20 };

static Cupti cupti;
static FILE *file;

static void CUPTIAPI supply_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = calloc(1, BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *most_records = 0;
}

static void CUPTIAPI save_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled) {
    flockfile(file);
    fwrite(&(uint64_t){filled}, sizeof(uint64_t), 1, file);
    fwrite(buffer, 1, filled, file);
    for (CUpti_Activity *record = NULL; filled && !cupti.ActivityGetNextRecord(buffer, filled, &record);) {
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            continue;
        const char *name = ((KernelRecord *)(void *)record)->name;
        fputs(name ? name : "", file);
        fputc('\0', file);
    }
    fflush(file);
    funlockfile(file);
    free(buffer);
}

static void CUPTIAPI ignore_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void *data) {
}

static void flush_at_exit(void) {
    cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

ENTRY_POINT int InitializeInjection(void);

static void start(const char *path) {
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               CUPTI_ACTIVITY_KIND_MEMCPY,
                                               CUPTI_ACTIVITY_KIND_MEMSET,
                                               CUPTI_ACTIVITY_KIND_RUNTIME,
                                               CUPTI_ACTIVITY_KIND_DRIVER,
                                               CUPTI_ACTIVITY_KIND_DEVICE,
                                               CUPTI_ACTIVITY_KIND_OVERHEAD,
                                               CUPTI_ACTIVITY_KIND_MEMORY2,
                                               CUPTI_ACTIVITY_KIND_SYNCHRONIZATION};
    CUpti_SubscriberHandle subscriber;
    if (!cupti_load(&cupti, &(SpoolCupti){0}) || cupti.Subscribe(&subscriber, ignore_callback, NULL))
        return;
    file = fopen(path, "we");
    if (!file)
        return;
    fwrite(&(uint64_t){cupti.version}, sizeof(uint64_t), 1, file);
    cupti.ActivityRegisterCallbacks(supply_buffer, save_buffer);
    for (size_t i = 0; i < LENGTH(kinds); i++)
        cupti.ActivityEnable(kinds[i]);
    atexit(flush_at_exit);
}

int InitializeInjection(void) {
    int saved_errno = errno;
    if (!file && getenv("RAW_BUFFERS"))
        start(getenv("RAW_BUFFERS"));
    errno = saved_errno;
    return 1;
}
