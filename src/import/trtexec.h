/* State shared by trtexec.c, which reads the files and their times, and trtexec_layer.c. */
#pragma once

#include "import/json_list.h"

typedef struct {
    Trace *trace;
    JsonStream json;
    JsonDamage damage;
    uint32_t process;
    int64_t count; /* of the inferences that a profile adds up; 0 if it does not say */
    int64_t rows, total_ns, compute_end;
} Trtexec;

StringId trtexec_string(Trtexec *trtexec, const JsonValue *value);
/* One entry of --exportLayerInfo. False if it is no layer. */
bool trtexec_read_layer_info(Trtexec *trtexec, const JsonValue *entry);
