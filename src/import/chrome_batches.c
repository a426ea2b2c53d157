/* The quick way through a list of events: this thread reads, unzips and scans one batch of sound entries
 * while a second turns the batch before into events, so they are still added in the file's order. */
#include "base/task.h"
#include "import/chrome.h"

/* Large enough to repay a thread, and small enough to stay in the cache. */
enum { BATCH_BYTES = 1 << 20 };

typedef struct {
    Chrome *chrome;
    const JsonBatch *batch;
} Work;

static void read_batch(void *context) {
    const Work *work = context;
    Chrome *chrome = work->chrome;
    const JsonBatch *batch = work->batch;
    const JsonValue *end = batch->values.items + batch->values.count;
    for (const JsonValue *item = batch->values.items; item < end && !chrome_is_refused(chrome);
         item += item->size) {
        chrome->offset = batch->offset + (uint64_t)(item->text - batch->values.items->text);
        chrome->repaired = false;
        chrome_read_event(chrome, item);
        chrome_count_repair(chrome);
    }
}

void chrome_read_sound_events(Chrome *chrome) {
    Task task = {0};
    Work work = {chrome, NULL};
    for (int turn = 0;; turn ^= 1) {
        JsonBatch *batch = &chrome->batches[turn];
        json_read_batch(&chrome->json, batch);
        task_wait(&task);
        if (!batch->items || chrome_is_refused(chrome))
            return;
        work.batch = batch;
        task_start(&task, read_batch, &work, batch->items);
        json_read_past_batch(&chrome->json, batch, BATCH_BYTES);
    }
}
