/* Uses the real NVTX, and no CUDA. */
#include "scenario.h"

#include <dirent.h>
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#ifdef HAS_NVTX_PAYLOADS
#include <nvtx3/nvToolsExtPayload.h>
#endif

#define ATTRIBUTES(type, ...) \
    &(nvtxEventAttributes_t) { \
        .version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, \
        .messageType = NVTX_MESSAGE_TYPE_##type, .message = { \
            __VA_ARGS__ \
        } \
    }

static void range(const char *name) {
    nvtxRangePushA(name);
    nvtxRangePop();
}

static void in_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    EXPECT(!pthread_create(&thread, NULL, run, argument) && !pthread_join(thread, NULL));
}

static void *end_elsewhere(void *id) {
    nvtxNameOsThreadW((uint32_t)syscall(SYS_gettid), L"wörker");
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    range("on worker");
    return NULL;
}

static void every_call(void) {
    EXPECT(nvtxRangePushA("outer") == 0);
    EXPECT(nvtxRangePushW(L"wide é 漢 😀") == 1);
    EXPECT(nvtxRangePop() == 1);
    EXPECT(nvtxRangePushEx(ATTRIBUTES(UNICODE, .unicode = L"wide attributes")) == 1);
    nvtxRangePop();
    range(NULL);

    /* The stacks of two domains interleave: "in domain" outlives "outer". */
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    EXPECT(domain == nvtxDomainCreateW(L"library"));
    nvtxStringHandle_t name = nvtxDomainRegisterStringA(domain, "in domain");
    EXPECT(nvtxDomainRangePushEx(domain, ATTRIBUTES(REGISTERED, .registered = name)) == 0);
    EXPECT(nvtxRangePop() == 0);
    usleep(1000);
    EXPECT(nvtxDomainRangePop(domain) == 0);

    nvtxMarkA("narrow mark");
    nvtxMarkW(L"wide mark");
    nvtxDomainMarkEx(domain,
                     ATTRIBUTES(REGISTERED, .registered = nvtxDomainRegisterStringW(domain, L"domain mark")));
    nvtxRangeId_t first = nvtxRangeStartA("first"), second = nvtxRangeStartW(L"crosses threads");
    nvtxRangeEnd(first);
    nvtxDomainRangeEnd(domain,
                       nvtxDomainRangeStartEx(domain, ATTRIBUTES(ASCII, .ascii = "started in domain")));
    in_thread(end_elsewhere, &second);
}

static void *leave_open(void *unused) {
    nvtxRangePushA("left by thread");
    return unused;
}

static void unbalanced(void) {
    EXPECT(nvtxRangePop() < 0);
    nvtxRangeEnd(12345);
    nvtxRangeStartA("never ended");
    nvtxRangePushA("never popped");
    in_thread(leave_open, NULL);
    usleep(1000);
}

/* One buffer holds every name in turn, and they fill several chunks. */
static void many_names(void) {
    static char name[100000];
    errno = EDOM;
    for (int i = 0; i < 60000; i++) {
        snprintf(name, sizeof name, "name %d", i % 3000);
        range(name);
    }
    memset(name, 'x', sizeof name - 1);
    range(name);
    EXPECT(errno == EDOM);
}

static void hundred_ranges(void) {
    for (int i = 0; i < 100; i++)
        range("step");
}

static void killed(void) {
    nvtxRangePushA("interrupted");
    hundred_ranges();
    raise(SIGKILL);
}

static nvtxStringHandle_t inherited_name;

static void child_work(void) {
    nvtxRangePushEx(ATTRIBUTES(REGISTERED, .registered = inherited_name));
    nvtxRangePop();
    hundred_ranges();
    EXPECT(nvtxRangePop() == 0);
}

static void forked(void) {
    inherited_name = nvtxDomainRegisterStringA(NULL, "registered by parent");
    nvtxRangePushA("around fork");
    hundred_ranges();
    in_forked_child(child_work);
    hundred_ranges();
    nvtxRangePop();
}

static void replaced(void) {
    nvtxRangePushA("before exec");
    execl("/proc/self/exe", "nvtx-workload", "hundred-ranges", NULL);
    abort();
}

/* Mappings of the spool, and all descriptors. */
static int count_resources(void) {
    int count = 0;
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, ".spool") != NULL;
    fclose(maps);
    DIR *descriptors = opendir("/proc/self/fd");
    while (readdir(descriptors))
        count++;
    closedir(descriptors);
    return count;
}

static void *one_task(void *unused) {
    range("task");
    return unused;
}

static void thread_churn(void) {
    in_thread(one_task, NULL);
    int before = count_resources();
    for (int i = 1; i < 3000; i++)
        in_thread(one_task, NULL);
    EXPECT(count_resources() == before);
}

static void size_limit(void) {
    EXPECT(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}));
    errno = EDOM;
    for (int i = 0; i < 10000; i++)
        EXPECT(nvtxRangePushA("step") == 0 && nvtxRangePop() == 0);
    EXPECT(errno == EDOM);
}

static volatile sig_atomic_t signals_received;

static void count_signal(int number) {
    (void)number;
    signals_received++;
}

/* Prints how many signals it got, after waiting long enough for a second copy of the first. */
static void count_signals(void) {
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = count_signal}, NULL);
    puts("ready");
    fflush(stdout);
    while (!signals_received)
        usleep(1000);
    usleep(300000);
    range("clean-up");
    printf("signals: %d\n", (int)signals_received);
}

static void wait_in_range(void) {
    hundred_ranges();
    nvtxRangePushA("waiting");
    puts("ready");
    fflush(stdout);
    getchar();
    nvtxRangePop();
}

static void payloads(void) {
#ifdef HAS_NVTX_PAYLOADS
    typedef struct {
        uint64_t size;
        char message[8];
    } Payload;
    const nvtxPayloadSchemaEntry_t entries[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64},
        {.flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE,
         .type = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING,
         .arrayOrUnionDetail = 8,
         .offset = offsetof(Payload, message)},
    };
    nvtxPayloadSchemaAttr_t schema = {
        .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
        .name = "schema name",
        .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
        .entries = entries,
        .numEntries = 2,
    };
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    EXPECT(nvtxDomainIsEnabled(domain));
    Payload values[2] = {{1, {'u', 'n', 'e', 'n', 'd', 'i', 'n', 'g'}}, {UINT64_MAX, ""}};
    nvtxPayloadData_t data = {nvtxPayloadSchemaRegister(domain, &schema), sizeof *values, &values[0]};
    EXPECT(nvtxRangePushPayload(domain, &data, 1) == 0 && nvtxRangePopPayload(domain, NULL, 0) == 0);
    data.payload = &values[1];
    nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, &data, 1), NULL, 0);
#else
    puts("unsupported");
#endif
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"every-call", every_call},
        {"unbalanced", unbalanced},
        {"many-names", many_names},
        {"hundred-ranges", hundred_ranges},
        {"killed", killed},
        {"fork", forked},
        {"exec", replaced},
        {"thread-churn", thread_churn},
        {"size-limit", size_limit},
        {"count-signals", count_signals},
        {"wait-in-range", wait_in_range},
        {"payloads", payloads},
        {0},
    };
    alarm(100);
    return run_scenario(scenarios, argc, argv);
}
