/* The few CUDA calls that we must see as they happen. Each is enabled by its id, since a whole domain would
 * cost a callback on every launch. */
#pragma once

#include "cupti/library.h"

/* The subscriber's function. Its user data is the Cupti. */
void CUPTIAPI callbacks_receive(void *cupti, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void *data);

/* A reset destroys the context, and with it the records that are still on the device. */
CUptiResult callbacks_watch_resets(const Cupti *cupti, CUpti_SubscriberHandle subscriber);
CUptiResult callbacks_watch_synchronising(const Cupti *cupti, CUpti_SubscriberHandle subscriber);
CUptiResult callbacks_watch_profiler_api(const Cupti *cupti, CUpti_SubscriberHandle subscriber);
CUptiResult callbacks_watch_graphs(const Cupti *cupti, CUpti_SubscriberHandle subscriber);
