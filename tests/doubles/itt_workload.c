/* Stands in for ITT's static part, so that pauses can be tested beside the stand-in GPU. The real one is
 * tested in tests/frameworks. */
#include "../../collectors/itt/abi.h"
#include "burn.h"
#include "launching.h"

#include <dlfcn.h>

static IttDomain *(*domain_create)(const char *);
static IttString *(*string_handle_create)(const char *);
static void (*task_begin)(IttDomain *, IttId, IttId, IttString *);
static void (*task_end)(IttDomain *);
static void (*task_begin_overlapped)(IttDomain *, IttId, IttId, IttString *);
static void (*task_end_overlapped)(IttDomain *, IttId);
static void (*frame_begin_v3)(IttDomain *, IttId *);
static void (*frame_end_v3)(IttDomain *, IttId *);
static void (*itt_pause)(void), (*resume)(void), (*detach)(void);
static IttFunction unknown = abort;
static IttDomain *domain;

#define SLOT(name, pointer) \
    { "__itt_" name, (IttFunction *)&(pointer), NULL, NULL, 1 }

static void load_collector(void) {
    IttSlot slots[] = {SLOT("domain_create", domain_create),
                       SLOT("string_handle_create", string_handle_create),
                       SLOT("task_begin", task_begin),
                       SLOT("task_end", task_end),
                       SLOT("task_begin_overlapped", task_begin_overlapped),
                       SLOT("task_end_overlapped", task_end_overlapped),
                       SLOT("frame_begin_v3", frame_begin_v3),
                       SLOT("frame_end_v3", frame_end_v3),
                       SLOT("pause", itt_pause),
                       SLOT("resume", resume),
                       SLOT("detach", detach),
                       SLOT("unknown", unknown),
                       {0}};
    void *collector = dlopen(getenv("INTEL_LIBITTNOTIFY64"), RTLD_LAZY);
    EXPECT(collector);
    void (*initialise)(IttGlobal *, int) = (void (*)(IttGlobal *, int))dlsym(collector, "__itt_api_init");
    EXPECT(initialise);
    initialise(&(IttGlobal){.slots = slots}, -1);
    EXPECT(!unknown);
    domain = domain_create("train");
    EXPECT(domain->enabled && domain == domain_create("train"));
    EXPECT(!domain_create("main$omp$parallel:4@unknown:1:2")->enabled);
}

static void begin(const char *name) {
    task_begin(domain, (IttId){0}, (IttId){0}, string_handle_create(name));
    take_a_moment();
}

static void end(void) {
    take_a_moment();
    task_end(domain);
}

static void task(const char *name) {
    begin(name);
    end();
}

/* Far longer than the error in converting CUPTI's times. */
static void between_sleeps(void (*change)(void)) {
    usleep(20000);
    change();
    usleep(20000);
}

static void frames(void) {
    for (int i = 0; i < 10; i++) {
        frame_end_v3(domain, NULL);
        frame_begin_v3(domain, NULL);
        frame_begin_v3(domain, NULL);
        begin("layer:Linear:fc");
        launch("gemm", MICROSECOND);
        end();
        frame_end_v3(domain, NULL);
    }
    cudaDeviceSynchronize();
}

static void frames_after_a_pause(void) {
    cuInit(0);
    itt_pause();
    frames();
    between_sleeps(resume);
    frames();
}

static void overlapping(void) {
    for (uint64_t i = 0; i < 2000; i++)
        task_begin_overlapped(domain, (IttId){{i}}, (IttId){0}, string_handle_create("request"));
    for (uint64_t i = 0; i < 2000; i++)
        task_end_overlapped(domain, (IttId){{i}});
}

static void in_paused_child(void) {
    task("paused child");
}

static void in_later_child(void) {
    task("later child");
}

/* The first kernel is still running when the pause begins, and the second when it ends. */
static void pausing(void) {
    begin("before");
    launch("kept", 100 * MILLISECOND);
    between_sleeps(itt_pause);
    itt_pause();
    end();
    launch("dropped", 100 * MILLISECOND);
    nvtxMarkA("paused mark");
    in_forked_child(in_paused_child);
    for (int i = 0; i < 100; i++)
        begin("paused");
    dlperf_begin_loop("serve");
    between_sleeps(resume);
    for (int i = 0; i < 100; i++)
        end();
    dlperf_begin_iteration();
    launch("resumed", MICROSECOND);
    dlperf_end();
    dlperf_end();
    in_forked_child(in_later_child);
    cudaDeviceSynchronize();
    between_sleeps(detach);
    resume();
    task("detached");
}

static void long_pause(void) {
    itt_pause();
    for (int i = 0; i < 100000; i++) {
        task_begin(domain, (IttId){0}, (IttId){0}, NULL);
        task_end(domain);
    }
    resume();
    task("resumed");
}

static __attribute__((noinline)) void while_paused(void) {
    burn(50);
}

static __attribute__((noinline)) void after_resuming(void) {
    burn(100);
}

static void burning(void) {
    itt_pause();
    while_paused();
    in_forked_child(while_paused);
    resume();
    after_resuming();
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"frames", frames},
                                         {"frames-after-a-pause", frames_after_a_pause},
                                         {"overlapping", overlapping},
                                         {"pausing", pausing},
                                         {"long-pause", long_pause},
                                         {"burning", burning},
                                         {0}};
    load_collector();
    return run_scenario(scenarios, argc, argv);
}
