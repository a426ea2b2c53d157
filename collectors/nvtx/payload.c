/* NVTX's payload extension. Its ranges and marks are named by the payload's message, or else by the
 * schema. The other values in a payload are not kept. */
#include "core/collector.h"
#include "nvtx/names.h"
#include "nvtx/ranges.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExtPayload.h>

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef enum { MESSAGE_NONE, MESSAGE_EMBEDDED, MESSAGE_POINTER, MESSAGE_REGISTERED } MessageForm;

typedef struct Schema {
    nvtxDomainHandle_t domain;
    uint64_t id;
    const Text *name;
    MessageForm form;
    size_t offset, longest; /* of the message */
    struct Schema *next;
} Schema;

typedef const nvtxPayloadData_t *Payloads;

static Schema *_Atomic schemas;

static MessageForm form_of(const nvtxPayloadSchemaEntry_t *entry) {
    uint64_t flags =
        entry->flags & ~(uint64_t)(NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_HIDE |
                                   NVTX_PAYLOAD_ENTRY_FLAG_DEEP_COPY);
    if (entry->type == NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE)
        return flags ? MESSAGE_NONE : MESSAGE_REGISTERED;
    if (entry->type != NVTX_PAYLOAD_ENTRY_TYPE_CSTRING && entry->type != NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8)
        return MESSAGE_NONE;
    bool pointer = flags & NVTX_PAYLOAD_ENTRY_FLAG_POINTER;
    flags &= ~(uint64_t)NVTX_PAYLOAD_ENTRY_FLAG_POINTER;
    bool sized = entry->arrayOrUnionDetail && (!flags || flags == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE);
    bool terminated = flags == NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED || (pointer && !flags);
    return !sized && !terminated ? MESSAGE_NONE : pointer ? MESSAGE_POINTER : MESSAGE_EMBEDDED;
}

/* Only a message whose place is stated, or that comes first: a wrong guess would follow a wild pointer. */
static void find_message(Schema *schema, const nvtxPayloadSchemaAttr_t *attributes) {
    uint64_t needed = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES;
    if ((attributes->fieldMask & needed) != needed || !attributes->entries ||
        (attributes->type != NVTX_PAYLOAD_SCHEMA_TYPE_STATIC &&
         attributes->type != NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC))
        return;
    for (size_t i = 0; i < attributes->numEntries && !schema->form; i++) {
        const nvtxPayloadSchemaEntry_t *entry = &attributes->entries[i];
        if (!(entry->flags & NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE) || (i && !entry->offset))
            continue;
        schema->form = form_of(entry);
        schema->offset = entry->offset;
        schema->longest = entry->arrayOrUnionDetail ? entry->arrayOrUnionDetail : SPOOL_LONGEST_TEXT;
    }
}

static uint64_t register_schema(nvtxDomainHandle_t domain, const nvtxPayloadSchemaAttr_t *attributes) {
    static _Atomic uint64_t next_id = NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START;
    int saved_errno = errno;
    Schema *schema = attributes ? calloc(1, sizeof *schema) : NULL;
    errno = saved_errno;
    if (!schema)
        return 0;
    bool has_id = (attributes->fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID) && attributes->schemaId;
    schema->domain = domain;
    schema->id = has_id ? attributes->schemaId : next_id++;
    if (attributes->fieldMask & NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME)
        schema->name = name_register(attributes->name);
    find_message(schema, attributes);
    schema->next = schemas;
    while (!atomic_compare_exchange_weak(&schemas, &schema->next, schema))
        continue;
    return schema->id;
}

static Text message_in(const Schema *schema, const nvtxPayloadData_t *data) {
    if (!schema->form || !data->payload || schema->offset >= data->size)
        return (Text){0};
    const char *field = (const char *)data->payload + schema->offset;
    size_t room = data->size - schema->offset;
    if (schema->form == MESSAGE_EMBEDDED)
        return text_within(field, room < schema->longest ? room : schema->longest);
    const void *target = NULL;
    if (room >= sizeof target)
        memcpy(&target, field, sizeof target);
    return schema->form == MESSAGE_POINTER ? text_within(target, schema->longest) : name_of_handle(target);
}

static Text name_in(nvtxDomainHandle_t domain, Payloads payloads, size_t count) {
    Text fallback = {0};
    for (size_t i = 0; payloads && i < count; i++) {
        const Schema *schema = schemas;
        while (schema && (schema->id != payloads[i].schemaId || schema->domain != domain))
            schema = schema->next;
        Text message = schema ? message_in(schema, &payloads[i]) : (Text){0};
        if (message.length)
            return message;
        if (schema && !fallback.length)
            fallback = name_of_handle(schema->name);
    }
    return fallback;
}

static void mark(nvtxDomainHandle_t domain, Payloads payloads, size_t count) {
    range_mark(domain, name_in(domain, payloads, count));
}

static int push(nvtxDomainHandle_t domain, Payloads payloads, size_t count) {
    return range_push(domain, name_in(domain, payloads, count));
}

static int pop(nvtxDomainHandle_t domain, Payloads payloads, size_t count) {
    (void)payloads, (void)count;
    return range_pop(domain);
}

static nvtxRangeId_t start(nvtxDomainHandle_t domain, Payloads payloads, size_t count) {
    return range_start(domain, name_in(domain, payloads, count));
}

static void end(nvtxDomainHandle_t domain, nvtxRangeId_t id, Payloads payloads, size_t count) {
    (void)domain, (void)payloads, (void)count;
    range_end(id);
}

/* NVTX 3.2 emits nothing at all unless a tool answers this. */
static uint8_t domain_is_enabled(nvtxDomainHandle_t domain) {
    (void)domain;
    return 1;
}

ENTRY_POINT int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module);

int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module) {
    const intptr_t hooks[] = {
        [NVTX3EXT_CBID_nvtxPayloadSchemaRegister] = (intptr_t)register_schema,
        [NVTX3EXT_CBID_nvtxMarkPayload] = (intptr_t)mark,
        [NVTX3EXT_CBID_nvtxRangePushPayload] = (intptr_t)push,
        [NVTX3EXT_CBID_nvtxRangePopPayload] = (intptr_t)pop,
        [NVTX3EXT_CBID_nvtxRangeStartPayload] = (intptr_t)start,
        [NVTX3EXT_CBID_nvtxRangeEndPayload] = (intptr_t)end,
        [NVTX3EXT_CBID_nvtxDomainIsEnabled] = (intptr_t)domain_is_enabled,
    };
    if (!module || !collector_start())
        return 0;
    /* Other extensions, and other generations of this one, are left as no-ops. */
    if (module->moduleId != NVTX_EXT_PAYLOAD_MODULEID || !module->segmentsCount ||
        module->compatId >> 8 != NVTX_EXT_PAYLOAD_COMPATID >> 8)
        return 1;
    for (size_t i = 0; i < LENGTH(hooks) && i < module->segments->slotCount; i++)
        if (hooks[i])
            module->segments->functionSlots[i] = hooks[i];
    return 1;
}
