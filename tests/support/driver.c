/* A stand-in for libcuda.so.1 and libnvidia-ml.so.1: it describes GPUs and computes nothing. See driver.py. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct { char name[96]; int major, minor; } gpus[16];
static int gpu_count, visible[16], visible_count;

static const char *setting(const char *name) { return getenv(name) ? getenv(name) : ""; }
static int fault(const char *name) { return strcmp(setting("STAND_IN_FAULT"), name) == 0; }

static void read_gpus(void) {
    const char *rest = setting("STAND_IN_GPUS");
    int used;
    for (gpu_count = 0; gpu_count < 16; gpu_count++, rest += used)
        if (sscanf(rest, "%95[^=]=%d.%d;%n", gpus[gpu_count].name, &gpus[gpu_count].major,
                   &gpus[gpu_count].minor, &used) != 3) break;
}

/* As in the real driver, the list ends at the first entry that names no GPU. */
static void read_visible(void) {
    const char *rest = getenv("CUDA_VISIBLE_DEVICES");
    int index;
    visible_count = 0;
    if (!rest)
        for (index = 0; index < gpu_count; index++) visible[visible_count++] = index;
    while (rest && visible_count < 16 && (sscanf(rest, "%d", &index) == 1 || sscanf(rest, "GPU-%2x", &index) == 1)
           && index >= 0 && index < gpu_count) {
        visible[visible_count++] = index;
        if ((rest = strchr(rest, ','))) rest++;
    }
}

static int bus_id(char *out, int index) { return sprintf(out, "0000:%02X:00.0", index + 10) < 0; }

int cuInit(unsigned flags) {
    if (fault("hang")) for (;;) pause();
    if (fault("crash")) raise(SIGSEGV);
    if (fault("stub")) return 34;
    if (fault("mismatch")) return 803;
    if (fault("not-loaded")) return 100;
    if (atoi(setting("STAND_IN_FAULT"))) return atoi(setting("STAND_IN_FAULT"));
    read_gpus();
    read_visible();
    return visible_count ? 0 : 100;
}
int cuDriverGetVersion(int *out) { *out = atoi(setting("STAND_IN_CUDA")); return fault("stub") ? 34 : 0; }
int cuDeviceGetCount(int *out) { *out = visible_count; return 0; }
int cuDeviceGet(int *out, int ordinal) { *out = ordinal; return ordinal < visible_count ? 0 : 101; }
int cuDeviceGetName(char *out, int size, int device) { snprintf(out, size, "%s", gpus[visible[device]].name); return 0; }
int cuDeviceGetPCIBusId(char *out, int size, int device) { return bus_id(out, visible[device]); }
int cuDeviceTotalMem_v2(size_t *out, int device) { *out = (size_t)16 << 30; return 0; }
int cuDeviceGetUuid(unsigned char *out, int device) { memset(out, 0, 16); out[0] = visible[device]; return 0; }
int cuDeviceGetAttribute(int *out, int attribute, int device) {
    switch (attribute) {
    case 1: case 2: case 3: *out = 1024; break;
    case 10: *out = 32; break;
    case 13: *out = 1500000; break;
    case 16: *out = 40; break;
    case 33: *out = visible[device] + 10; break;
    case 75: *out = gpus[visible[device]].major; break;
    case 76: *out = gpus[visible[device]].minor; break;
    default: *out = 0;
    }
    return 0;
}

int nvmlInit_v2(void) {
    if (fault("nvml-hang")) for (;;) pause();
    read_gpus();
    return fault("mismatch") ? 18 : fault("not-loaded") ? 9 : 0;
}
int nvmlShutdown(void) { return 0; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) { snprintf(out, size, "%s", setting("STAND_IN_DRIVER")); return 0; }
int nvmlSystemGetCudaDriverVersion(int *out) { *out = atoi(setting("STAND_IN_CUDA")); return 0; }
int nvmlDeviceGetCount_v2(unsigned *out) { *out = gpu_count; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t *out) {
    *out = index + 1;
    return fault("lost") && index == gpu_count - 1 ? 15 : 0;
}
int nvmlDeviceGetName(size_t gpu, char *out, unsigned size) { snprintf(out, size, "%s", gpus[gpu - 1].name); return 0; }
int nvmlDeviceGetPciInfo_v2(size_t gpu, char *out) { return bus_id(out, gpu - 1); }
int nvmlDeviceGetUUID(size_t gpu, char *out, unsigned size) {
    snprintf(out, size, "GPU-%02x000000-0000-0000-0000-000000000000", (int)gpu - 1);
    return 0;
}
int nvmlDeviceGetCudaComputeCapability(size_t gpu, int *major, int *minor) {
    *major = gpus[gpu - 1].major;
    *minor = gpus[gpu - 1].minor;
    return 0;
}

/* Like the real driver, a context maps the unified-memory device; here that is a file beside this library. */
int cuCtxCreate_v2(void **context, unsigned flags, int device) {
    int file = open(setting("STAND_IN_UVM"), O_RDONLY);
    *context = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    return close(file) || *context == MAP_FAILED ? 100 : 0;
}

/* Set by cupti.c. The numbers are those of cupti_driver_cbid.h. */
void (*stand_in_tracer)(unsigned call);
static int traced(unsigned call) {
    if (stand_in_tracer) stand_in_tracer(call), stand_in_tracer(call);
    return 0;
}
int cuMemcpyHtoD_v2(void) { return traced(276); }
int cuLaunchKernel(void) { return traced(307); }
int cuGraphLaunch(void) { return traced(514); }
int cuLaunchHostFunc(void) { return traced(527); }
int cuLaunchKernelEx(void) { return traced(652); }
