/* Answers NVTX calls ourselves, which needs no GPU, driver or CUPTI. Every binary in the workload has its
 * own copy of NVTX, and each asks us to fill its own tables. */
#include "core/collector.h"
#include "core/writer.h"
#include "nvtx/names.h"
#include "nvtx/ranges.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

typedef const nvtxEventAttributes_t *Attributes;

static Text message_of(Attributes attributes, NarrowName *narrow) {
    if (!attributes ||
        attributes->size < offsetof(nvtxEventAttributes_t, message) + sizeof attributes->message)
        return (Text){0};
    switch (attributes->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return text_of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return text_of(name_from_wide(narrow, attributes->message.unicode));
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return name_of_handle(attributes->message.registered);
    default:
        return (Text){0};
    }
}

static void mark_in_domain(nvtxDomainHandle_t domain, Attributes attributes) {
    NarrowName narrow;
    range_mark(domain, message_of(attributes, &narrow));
}

static void mark_attributes(Attributes attributes) {
    mark_in_domain(NULL, attributes);
}

static void mark_narrow(const char *name) {
    range_mark(NULL, text_of(name));
}

static void mark_wide(const wchar_t *name) {
    NarrowName narrow;
    mark_narrow(name_from_wide(&narrow, name));
}

static nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, Attributes attributes) {
    NarrowName narrow;
    return range_start(domain, message_of(attributes, &narrow));
}

static nvtxRangeId_t start_attributes(Attributes attributes) {
    return start_in_domain(NULL, attributes);
}

static nvtxRangeId_t start_narrow(const char *name) {
    return range_start(NULL, text_of(name));
}

static nvtxRangeId_t start_wide(const wchar_t *name) {
    NarrowName narrow;
    return start_narrow(name_from_wide(&narrow, name));
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    (void)domain;
    range_end(id);
}

static int push_in_domain(nvtxDomainHandle_t domain, Attributes attributes) {
    NarrowName narrow;
    return range_push(domain, message_of(attributes, &narrow));
}

static int push_attributes(Attributes attributes) {
    return push_in_domain(NULL, attributes);
}

/* This and pop are the commonest calls, and get their own copies with the domain known. */
__attribute__((flatten)) static int push_narrow(const char *name) {
    return range_push(NULL, text_of(name));
}

static int push_wide(const wchar_t *name) {
    NarrowName narrow;
    return push_narrow(name_from_wide(&narrow, name));
}

static int pop_in_domain(nvtxDomainHandle_t domain) {
    return range_pop(domain);
}

__attribute__((flatten)) static int pop(void) {
    return range_pop(NULL);
}

static void name_thread_narrow(uint32_t thread, const char *name) {
    writer_append(SPOOL_THREAD_NAME, &(SpoolThread){.thread = thread}, sizeof(SpoolThread), name);
}

static void name_thread_wide(uint32_t thread, const wchar_t *name) {
    NarrowName narrow;
    name_thread_narrow(thread, name_from_wide(&narrow, name));
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t domain, const char *text) {
    (void)domain;
    return (nvtxStringHandle_t)name_register(text);
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text) {
    NarrowName narrow;
    return register_narrow(domain, name_from_wide(&narrow, text));
}

/* One name is one domain, however many libraries create it. An empty name is the default domain. */
static nvtxDomainHandle_t create_domain_narrow(const char *name) {
    return name && *name ? (nvtxDomainHandle_t)name_register(name) : NULL;
}

static nvtxDomainHandle_t create_domain_wide(const wchar_t *name) {
    NarrowName narrow;
    return create_domain_narrow(name_from_wide(&narrow, name));
}

/* The conditional makes the compiler check the hook against NVTX's own type for that slot. */
#define HOOK(module, call, function) \
    [NVTX_CBID_##module##_##call] = (NvtxFunctionPointer)(1 ? (function) : (nvtx##call##_impl_fntype)NULL)

static const NvtxFunctionPointer core_hooks[] = {
    HOOK(CORE, MarkEx, mark_attributes),
    HOOK(CORE, MarkA, mark_narrow),
    HOOK(CORE, MarkW, mark_wide),
    HOOK(CORE, RangeStartEx, start_attributes),
    HOOK(CORE, RangeStartA, start_narrow),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeEnd, range_end),
    HOOK(CORE, RangePushEx, push_attributes),
    HOOK(CORE, RangePushA, push_narrow),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE, NameOsThreadA, name_thread_narrow),
    HOOK(CORE, NameOsThreadW, name_thread_wide),
};

static const NvtxFunctionPointer domain_hooks[] = {
    HOOK(CORE2, DomainMarkEx, mark_in_domain),         HOOK(CORE2, DomainRangeStartEx, start_in_domain),
    HOOK(CORE2, DomainRangeEnd, end_in_domain),        HOOK(CORE2, DomainRangePushEx, push_in_domain),
    HOOK(CORE2, DomainRangePop, pop_in_domain),        HOOK(CORE2, DomainRegisterStringA, register_narrow),
    HOOK(CORE2, DomainRegisterStringW, register_wide), HOOK(CORE2, DomainCreateA, create_domain_narrow),
    HOOK(CORE2, DomainCreateW, create_domain_wide),
};

/* NVTX turns the slots that we leave alone into no-ops. */
static void install(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                    const NvtxFunctionPointer *hooks, size_t hook_count) {
    NvtxFunctionTable slots = NULL;
    unsigned slot_count = 0;
    if (!callbacks->GetModuleFunctionTable(module, &slots, &slot_count) || !slots)
        return;
    for (size_t i = 0; i < hook_count && i < slot_count; i++)
        if (hooks[i] && slots[i])
            *slots[i] = hooks[i];
}

ENTRY_POINT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
    if (!callbacks || callbacks->struct_size < sizeof *callbacks || !collector_start())
        return 0;
    install(callbacks, NVTX_CB_MODULE_CORE, core_hooks, LENGTH(core_hooks));
    install(callbacks, NVTX_CB_MODULE_CORE2, domain_hooks, LENGTH(domain_hooks));
    return 1;
}
