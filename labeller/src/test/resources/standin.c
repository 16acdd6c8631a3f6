/*
 * A stand-in for libnvidia-ml (-DNVML) and libcuda (-DCUDA); with -DOLD it lacks the newer symbols.
 * It answers from the lines "key=value" in standin.conf beside it, of which the last for a key counts:
 *   gpus=2, name.0=..., attribute.0.16=132      facts, by GPU and then by slot, link or attribute
 *   fail.nvmlInit=999, fail.nvmlDeviceGetName.1=15      codes, for every GPU or for one
 *   hang=cuInit, crash=nvmlInit, chatter=1      misbehaviour
 * Each start of either library is appended to standin.log.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef unsigned int uint;
typedef unsigned long long u64;

static FILE *beside_us(const char *name, const char *mode) {
    Dl_info self;
    char path[4096];
    dladdr((void *)beside_us, &self);
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, name);
    return fopen(path, mode);
}

static const char *setting(const char *format, ...) {
    static char value[512];
    char key[128], line[512];
    va_list arguments;
    va_start(arguments, format);
    size_t length = vsnprintf(key, sizeof key, format, arguments);
    va_end(arguments);
    FILE *conf = beside_us("standin.conf", "r");
    value[0] = 0;
    while (fgets(line, sizeof line, conf)) {
        line[strcspn(line, "\n")] = 0;
        if (!strncmp(line, key, length) && line[length] == '=') strcpy(value, line + length + 1);
    }
    fclose(conf);
    return value;
}

#define NUMBER(...) strtoull(setting(__VA_ARGS__), NULL, 10)

static int enter(const char *call, int gpu) {
    if (*setting("chatter")) {
        printf("WARNING: a driver with opinions\n{\"in\": \"%s\"}\n", call);
        fflush(stdout);
    }
    if (!strcmp(setting("crash"), call)) *(volatile int *)0 = 1;
    if (!strcmp(setting("hang"), call)) for (;;) pause();
    int code = NUMBER("fail.%s.%d", call, gpu);
    return code ? code : (int)NUMBER("fail.%s", call);
}

#define ENTER(call, gpu) do { int code = enter(call, gpu); if (code) return code; } while (0)

static int start(const char *call) {
    FILE *log = beside_us("standin.log", "a");
    if (log) {
        fprintf(log, "%s\n", call);
        fclose(log);
    }
    return enter(call, -1);
}

static int copy(char *to, uint size, const char *from) {
    if (strlen(from) >= size) return 7;
    strcpy(to, from);
    return 0;
}

#ifdef NVML
typedef struct { char busIdLegacy[16]; uint domain, bus, device, pciDeviceId, pciSubSystemId; char busId[32]; } PciInfo;
typedef struct { u64 total, free, used; } Memory;
typedef struct { uint version; u64 total, reserved, free, used; } MemoryV2;
typedef struct { uint sms, copy, decoder, encoder, jpeg, ofa, gpuSlices, computeSlices; u64 memoryMb; } Attributes;
typedef struct { uint version; unsigned char cluster[16]; int status; uint clique; unsigned char state; uint health; } Fabric;

typedef struct { Fabric v2; unsigned char summary; } FabricV3;
typedef struct { uint id, scope; long long time, latency; int type, code; union { uint narrow; u64 wide; } value; } Field;
typedef struct { uint version; u64 counts[11]; uint exceeded; } Sram;
typedef struct { uint version, channel, unit; } Repair;

/* Handles have high bits, so that one cut to 32 bits is noticed. */
#define TAG 0x7700000000ULL
#define HANDLE(gpu, slot) ((void *)(uintptr_t)(TAG | (gpu) << 8 | ((slot) + 1)))
#define GPU(handle) ((int)((((uintptr_t)(handle)) ^ TAG) >> 8))
#define SLOT(handle) ((int)((uintptr_t)(handle) & 0xff) - 1)

#ifdef OLD
#define V2(name) name
#define V3(name) name
#else
#define V2(name) name##_v2
#define V3(name) name##_v3
#endif

int V2(nvmlInit)(void) { return start("nvmlInit"); }
int nvmlShutdown(void) { return enter("nvmlShutdown", -1); }
int nvmlSystemGetDriverVersion(char *version, uint size) { return copy(version, size, setting("driver")); }
int nvmlSystemGetCudaDriverVersion(int *version) { *version = NUMBER("cuda"); return 0; }
int V2(nvmlDeviceGetCount)(uint *count) { ENTER("nvmlDeviceGetCount", -1); *count = NUMBER("gpus"); return 0; }

int V2(nvmlDeviceGetHandleByIndex)(uint gpu, void **handle) {
    ENTER("nvmlDeviceGetHandleByIndex", gpu);
    *handle = HANDLE(gpu, -1);
    return 0;
}

int nvmlDeviceGetName(void *handle, char *name, uint size) {
    ENTER("nvmlDeviceGetName", GPU(handle));
    return copy(name, size, SLOT(handle) < 0 ? setting("name.%d", GPU(handle)) : setting("mig.%d.%d", GPU(handle), SLOT(handle)));
}

int nvmlDeviceGetUUID(void *handle, char *uuid, uint size) {
    ENTER("nvmlDeviceGetUUID", GPU(handle));
    return copy(uuid, size, SLOT(handle) < 0 ? setting("uuid.%d", GPU(handle)) : setting("migUuid.%d.%d", GPU(handle), SLOT(handle)));
}

int V3(nvmlDeviceGetPciInfo)(void *handle, PciInfo *pci) {
    ENTER("nvmlDeviceGetPciInfo", GPU(handle));
    pci->bus = NUMBER("bus.%d", GPU(handle));
    pci->device = NUMBER("device.%d", GPU(handle));
    pci->pciDeviceId = NUMBER("id.%d", GPU(handle));
#ifdef OLD
    sprintf(pci->busIdLegacy, "0000:%02X:%02X.0", pci->bus & 0xff, pci->device & 0x1f);
#else
    sprintf(pci->busId, "00000000:%02X:%02X.0", pci->bus, pci->device);
#endif
    return 0;
}

int nvmlDeviceGetMemoryInfo(void *handle, Memory *memory) {
    ENTER("nvmlDeviceGetMemoryInfo", GPU(handle));
    memory->total = NUMBER("total.%d", GPU(handle));
    memory->used = NUMBER("reserved.%d", GPU(handle));
    memory->free = memory->total - memory->used;
    return 0;
}

int nvmlDeviceGetCudaComputeCapability(void *handle, int *major, int *minor) {
    ENTER("nvmlDeviceGetCudaComputeCapability", GPU(handle));
    *major = NUMBER("attribute.%d.75", GPU(handle));
    *minor = NUMBER("attribute.%d.76", GPU(handle));
    return 0;
}

#ifndef OLD
int nvmlDeviceGetMemoryInfo_v2(void *handle, MemoryV2 *memory) {
    ENTER("nvmlDeviceGetMemoryInfo", GPU(handle));
    if (memory->version != (sizeof *memory | 2 << 24)) return 25;
    memory->total = NUMBER("total.%d", GPU(handle));
    memory->reserved = NUMBER("reserved.%d", GPU(handle));
    memory->free = memory->total - memory->reserved;
    memory->used = 0;
    return 0;
}

int nvmlDeviceGetRemappedRows(void *handle, uint *correctable, uint *uncorrectable, uint *pending, uint *failed) {
    ENTER("nvmlDeviceGetRemappedRows", GPU(handle));
    *correctable = *uncorrectable = NUMBER("remapped.%d", GPU(handle));
    *pending = NUMBER("remapPending.%d", GPU(handle));
    *failed = NUMBER("remapFailed.%d", GPU(handle));
    return 0;
}

int nvmlDeviceGetMigMode(void *handle, uint *current, uint *pending) {
    *current = *pending = NUMBER("migMode.%d", GPU(handle));
    return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(void *handle, uint *count) {
    *count = NUMBER("migMode.%d", GPU(handle)) ? 7 : 0;
    return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(void *handle, uint slot, void **instance) {
    ENTER("nvmlDeviceGetMigDeviceHandleByIndex", GPU(handle));
    *instance = HANDLE(GPU(handle), slot);
    return *setting("mig.%d.%d", GPU(handle), slot) ? 0 : 6;
}

int nvmlDeviceGetAttributes_v2(void *handle, Attributes *attributes) {
    if (SLOT(handle) < 0) return 3;
    *attributes = (Attributes){16, 2, 3, 0, 4, 5, 1, 1, NUMBER("migMib.%d.%d", GPU(handle), SLOT(handle))};
    return 0;
}

int nvmlDeviceGetNvLinkState(void *handle, uint link, int *up) {
    *up = NUMBER("link.%d.%d", GPU(handle), link);
    return *setting("link.%d.%d", GPU(handle), link) ? 0 : 3;
}

int nvmlDeviceGetGpuFabricInfoV(void *handle, Fabric *fabric) {
    int gpu = GPU(handle), v3 = *setting("fabricSummary.%d", gpu);
    if (v3 && fabric->version == (sizeof(FabricV3) | 3 << 24)) {
        ((FabricV3 *)fabric)->summary = NUMBER("fabricSummary.%d", gpu);
    } else if (fabric->version != (sizeof *fabric | 2 << 24)) {
        return 25;
    }
    fabric->clique = NUMBER("clique.%d", gpu);
    memset(fabric->cluster, fabric->clique ? 0xab : 0, 16);
    fabric->status = NUMBER("fabricStatus.%d", gpu);
    fabric->health = NUMBER("fabricHealth.%d", gpu);
    fabric->state = fabric->clique ? 3 : 0;
    return 0;
}

/* What a GPU has no setting for is not supported. */
#define ANSWER(target, key) (*setting(key ".%d", GPU(handle)) ? (target = NUMBER(key ".%d", GPU(handle)), 0) : 3)
#define TEXT(key) (*setting(key ".%d", GPU(handle)) ? copy(text, size, setting(key ".%d", GPU(handle))) : 3)

int nvmlDeviceGetSerial(void *handle, char *text, uint size) { return TEXT("serial"); }
int nvmlDeviceGetVbiosVersion(void *handle, char *text, uint size) { return TEXT("vbios"); }
int nvmlDeviceGetRetiredPagesPendingStatus(void *handle, int *pending) { return ANSWER(*pending, "retirePending"); }
int nvmlDeviceGetUnrepairableMemoryFlag_v1(void *handle, uint *flag) { return ANSWER(*flag, "unrepairable"); }
int nvmlDeviceGetComputeMode(void *handle, int *mode) { return ANSWER(*mode, "computeMode"); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, u64 *bits) { return ANSWER(*bits, "clocks"); }
int nvmlDeviceValidateInforom(void *handle) { return enter("nvmlDeviceValidateInforom", GPU(handle)); }

int nvmlDeviceGetTotalEccErrors(void *handle, int uncorrected, int lifetime, u64 *count) {
    return uncorrected == 1 && lifetime == 0 ? ANSWER(*count, "ecc") : (*count = 1234, 0);
}

int nvmlDeviceGetSramEccErrorStatus(void *handle, Sram *sram) {
    memset(sram->counts, 1, sizeof sram->counts);
    return sram->version == (sizeof *sram | 1 << 24) ? ANSWER(sram->exceeded, "sram") : 25;
}

int nvmlDeviceGetRepairStatus(void *handle, Repair *repair) {
    repair->unit = NUMBER("repairUnit.%d", GPU(handle));
    return repair->version == (sizeof *repair | 1 << 24) ? ANSWER(repair->channel, "repairChannel") : 25;
}

int nvmlDeviceGetFieldValues(void *handle, int count, Field *fields) {
    for (Field *field = fields; field < fields + count; field++) {
        int failure = NUMBER("fail.field.%d.%u", GPU(handle), field->id);
        field->code = failure ? failure : *setting("field.%d.%u", GPU(handle), field->id) ? 0 : 3;
        field->type = 1;
        field->value.wide = -1;
        field->value.narrow = NUMBER("field.%d.%u", GPU(handle), field->id);
    }
    return 0;
}
#endif
#endif

#ifdef CUDA
static int started;

int cuDriverGetVersion(int *version) { *version = NUMBER("cuda"); return 0; }

int cuInit(uint flags) {
    int code = flags ? 1 : start("cuInit");
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (!code && visible && !*visible) code = 100;
    started = !code;
    return code;
}

int cuDeviceGetCount(int *count) { *count = NUMBER("gpus"); return started ? 0 : 3; }

/* libcuda puts the fastest GPU first, so its order need not be NVML's. */
int cuDeviceGet(int *device, int ordinal) {
    *device = *setting("reversed") ? (int)NUMBER("gpus") - 1 - ordinal : ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int gpu) {
    return copy(name, size, *setting("mig.%d.0", gpu) ? setting("mig.%d.0", gpu) : setting("name.%d", gpu));
}

int cuDeviceGetPCIBusId(char *id, int size, int gpu) {
    ENTER("cuDeviceGetPCIBusId", gpu);
    int bus = NUMBER("bus.%d", gpu), device = NUMBER("device.%d", gpu);
    snprintf(id, size, "0000:%02x:%02x.0", bus, device);
    return 0;
}

#ifdef OLD
int cuDeviceGetUuid(unsigned char *uuid, int gpu) {
#else
int cuDeviceGetUuid_v2(unsigned char *uuid, int gpu) {
#endif
    const char *text = setting("uuid.%d", gpu) + strlen("GPU-");
    for (int i = 0; i < 16; i++, text += 2) {
        if (*text == '-') text++;
        sscanf(text, "%2hhx", uuid + i);
    }
    return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int gpu) {
    u64 total = NUMBER("total.%d", gpu), reserved = NUMBER("reserved.%d", gpu);
    *bytes = *setting("mig.%d.0", gpu) ? NUMBER("migMib.%d.0", gpu) << 20 : total - reserved;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int gpu) {
    *value = NUMBER("attribute.%d.%d", gpu, attribute);
    return *setting("attribute.%d.%d", gpu, attribute) ? 0 : 1;
}
#endif
