/* A stand-in for libcupti's callback API, over the stand-in driver: one subscriber, called on entry and on exit. */
#include <stdlib.h>

enum { DRIVER_API = 1, CALLS = 700, INVALID_PARAMETER = 1, MULTIPLE_SUBSCRIBERS = 39 };
typedef void (*Callback)(void *user_data, int domain, unsigned call, const void *details);

extern void (*stand_in_tracer)(unsigned call);
static const char *names[CALLS] = {
    [276] = "cuMemcpyHtoD_v2", [307] = "cuLaunchKernel", [514] = "cuGraphLaunch",
    [527] = "cuLaunchHostFunc", [652] = "cuLaunchKernelEx",
};
static char enabled[CALLS];
static Callback callback;
static void *user_data;

static void trace(unsigned call) { if (enabled[call]) callback(user_data, DRIVER_API, call, NULL); }

int cuptiSubscribe(void **subscriber, Callback function, void *data) {
    if (getenv("STAND_IN_CUPTI_STATUS")) return atoi(getenv("STAND_IN_CUPTI_STATUS"));
    if (callback) return MULTIPLE_SUBSCRIBERS;
    callback = function, user_data = data, stand_in_tracer = trace, *subscriber = enabled;
    return 0;
}
int cuptiGetCallbackName(int domain, unsigned call, const char **name) {
    if (domain != DRIVER_API || call >= CALLS || !names[call]) return INVALID_PARAMETER;
    *name = names[call];
    return 0;
}
int cuptiEnableCallback(unsigned enable, void *subscriber, int domain, unsigned call) {
    if (subscriber != enabled || domain != DRIVER_API || call >= CALLS) return INVALID_PARAMETER;
    enabled[call] = enable;
    return 0;
}
