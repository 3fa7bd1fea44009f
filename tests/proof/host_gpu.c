/* The stand-in driver, with host memory for GPU memory. FREE_MB and CONTEXT_STATUS make the card look taken. */
#define cuMemcpyHtoD_v2 copy_that_is_only_traced
#include "../support/driver.c"
#undef cuMemcpyHtoD_v2

int cuGetErrorName(int status, const char **name) { *name = "CUDA_ERROR"; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return atoi(setting("CONTEXT_STATUS")); }
int cuCtxSetCurrent(void *context) { return 0; }
int cuCtxSynchronize(void) { return 0; }
int cuMemGetInfo_v2(size_t *available, size_t *total) {
    *total = (size_t)3000 << 20;
    *available = getenv("FREE_MB") ? (size_t)atoi(setting("FREE_MB")) << 20 : *total;
    return 0;
}
int cuMemAlloc_v2(void **address, size_t size) { return !(*address = malloc(size)); }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) { return !memcpy(to, from, size); }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) { return !memcpy(to, from, size); }
