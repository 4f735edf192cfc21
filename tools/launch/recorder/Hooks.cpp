//===- Hooks.cpp - What CUPTI calls ---------------------------------------===//

#include "Recorder.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

namespace swz_record {

namespace {

/// The arguments of `cuLaunchKernel`.
struct PlainLaunch {
  Handle function;
  Sizes grid, block;
  unsigned dynamicBytes;
  Handle stream;
  void **parameters, **extra;
};

/// `CUlaunchAttribute`.
struct Attribute {
  static constexpr int kCluster = 4;
  int id;
  alignas(8) std::array<unsigned, 16> value;
};

/// `CUlaunchConfig`.
struct Configuration {
  Sizes grid, block;
  unsigned dynamicBytes;
  Handle stream;
  Attribute *attributes;
  unsigned count;
};

/// `CUDA_KERNEL_NODE_PARAMS`.
struct KernelNode {
  Handle function;
  Sizes grid, block;
  unsigned dynamicBytes;
  void **parameters, **extra;
  Handle kernel, context;
};

/// The start of `CUpti_CallbackData`.
struct Call {
  int hasReturned;
  const char *name;
  void **arguments;
  int *status;
};

struct Hook {
  const char *name;
  void (*run)(void **arguments);
};

} // namespace

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char *folder;

char *getPath(const char *name) {
  char *path = nullptr;
  return asprintf(&path, "%s/%s", folder, name) < 0 ? nullptr : path;
}

void giveUp(const char *problem) {
  char *path = getPath(kIntactFile);
  if (path && unlink(path) == 0)
    fprintf(stderr, "swz record: %s\n", problem);
  free(path);
}

void endLine() {
  if (fputc('\n', journal) == EOF || fflush(journal) || ferror(journal))
    giveUp("cannot write to the temporary folder");
}

template <bool isLibrary>
static void loadData(void **arguments) {
  addImage(*static_cast<Handle *>(arguments[0]), isLibrary, arguments[1]);
}

template <bool isLibrary>
static void loadFile(void **arguments) {
  addImageFile(*static_cast<Handle *>(arguments[0]), isLibrary,
               static_cast<char *>(arguments[1]));
}

static void unload(void **arguments) {
  removeImage(arguments[0]);
  forgetFunctions();
}

static void launchPlainly(void **arguments) {
  const auto &launch = *reinterpret_cast<PlainLaunch *>(arguments);
  // `cuLaunchCooperativeKernel` has no `extra`, and needs `parameters`.
  record(launch.function, {launch.grid, launch.block, launch.dynamicBytes},
         launch.parameters, launch.parameters ? nullptr : launch.extra);
}

static void setCluster(Geometry &geometry, const Attribute &attribute) {
  if (attribute.id == Attribute::kCluster && attribute.value[0])
    std::copy_n(attribute.value.begin(), 3, geometry.cluster.begin());
}

static void launchConfigured(void **arguments) {
  const auto &given = *static_cast<Configuration *>(arguments[0]);
  Geometry geometry{given.grid, given.block, given.dynamicBytes};
  for (unsigned index = 0; index < given.count; ++index)
    setCluster(geometry, given.attributes[index]);
  record(arguments[1], geometry, static_cast<void **>(arguments[2]),
         static_cast<void **>(arguments[3]));
}

static void recordNode(Handle handle, const KernelNode &node) {
  Geometry geometry{node.grid, node.block, node.dynamicBytes};
  Attribute cluster{Attribute::kCluster, {}};
  call(driver, "cuGraphKernelNodeGetAttribute", handle, cluster.id,
       &cluster.value);
  setCluster(geometry, cluster);
  record(node.function ? node.function : node.kernel, geometry, node.parameters,
         node.extra);
}

static constexpr int kKernelNode = 0, kGraphNode = 4;

static void recordGraph(Handle graph) {
  size_t count = 0;
  call(driver, "cuGraphGetNodes", graph, nullptr, &count);
  auto *nodes = static_cast<Handle *>(calloc(count + 1, sizeof(Handle)));
  if (count && !call(driver, "cuGraphGetNodes", graph, nodes, &count))
    count = 0;
  for (size_t index = 0; index < count; ++index) {
    int type = -1;
    call(driver, "cuGraphNodeGetType", nodes[index], &type);
    if (KernelNode node{};
        type == kKernelNode &&
        call(driver, "cuGraphKernelNodeGetParams_v2", nodes[index], &node))
      recordNode(nodes[index], node);
    if (Handle child = nullptr;
        type == kGraphNode &&
        call(driver, "cuGraphChildGraphNodeGetGraph", nodes[index], &child))
      recordGraph(child);
  }
  free(static_cast<void *>(nodes));
}

static void useGraph(void **arguments) { recordGraph(arguments[1]); }

static void setKernelNode(void **arguments) {
  recordNode(arguments[1], *static_cast<KernelNode *>(arguments[2]));
}

static void setAnyNode(void **arguments) {
  struct AnyNode {
    std::array<int, 4> type;
    KernelNode kernel;
  };
  const auto &node = *static_cast<AnyNode *>(arguments[2]);
  if (node.type[0] == kKernelNode)
    recordNode(arguments[1], node.kernel);
}

/// Each stands for its variants with a suffix such as `_v2` too.
static constexpr std::array<Hook, 17> kHooks = {{
    {"cuModuleLoad", loadFile<false>},
    {"cuModuleLoadData", loadData<false>},
    {"cuModuleLoadDataEx", loadData<false>},
    {"cuModuleLoadFatBinary", loadData<false>},
    {"cuModuleUnload", unload},
    {"cuLibraryLoadFromFile", loadFile<true>},
    {"cuLibraryLoadData", loadData<true>},
    {"cuLibraryUnload", unload},
    {"cuLaunchKernel", launchPlainly},
    {"cuLaunchCooperativeKernel", launchPlainly},
    {"cuLaunchKernelEx", launchConfigured},
    {"cuGraphInstantiate", useGraph},
    {"cuGraphInstantiateWithFlags", useGraph},
    {"cuGraphInstantiateWithParams", useGraph},
    {"cuGraphExecUpdate", useGraph},
    {"cuGraphExecKernelNodeSetParams", setKernelNode},
    {"cuGraphExecNodeSetParams", setAnyNode},
}};

static constexpr std::array<const char *, 3> kCuptiNames = {
    "libcupti.so.13", "libcupti.so.12", "libcupti.so"};

static const Hook *findHook(const char *name) {
  size_t length = strcspn(name, "_");
  for (const Hook &hook : kHooks)
    if (!strncmp(hook.name, name, length) && !hook.name[length])
      return &hook;
  return nullptr;
}

static constexpr int kDriverDomain = 1;

static void onCall(void *, int domain, uint32_t, const Call *made) {
  if (domain != kDriverDomain || !made->hasReturned || *made->status != 0)
    return;
  pthread_mutex_lock(&mutex);
  if (const Hook *hook = findHook(made->name))
    hook->run(made->arguments);
  pthread_mutex_unlock(&mutex);
}

/// The copy of CUPTI that the program has, as PyTorch does, or else swz's.
static void *openCupti() {
  for (const char *name : kCuptiNames)
    if (void *loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD))
      return loaded;
  const char *path = getenv(kCuptiVariable);
  if (path)
    return dlopen(path, RTLD_NOW);
  for (const char *name : kCuptiNames)
    if (void *found = dlopen(name, RTLD_NOW))
      return found;
  return nullptr;
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver asks for this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  const char *given = getenv(kFolderVariable);
  if (!given || folder)
    return 1;
  folder = strdup(given);
  char *path = getPath("log-XXXXXX");
  journal = fdopen(mkstemp(path), "w");
  free(path);
  driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void *cupti = openCupti(), *subscriber = nullptr;
  if (!journal)
    giveUp("cannot write to the temporary folder");
  else if (!driver || !dlsym(driver, "cuKernelGetLibrary"))
    giveUp("the driver is older than CUDA 12.5");
  else if (!cupti)
    giveUp("CUPTI was not found: 'pip install nvidia-cuda-cupti' has it, and "
           "SWZ_CUPTI can name its libcupti.so");
  else if (!call(cupti, "cuptiSubscribe", &subscriber, onCall, nullptr))
    giveUp("CUPTI refuses: it may not suit this driver, or a profiler has it");
  constexpr uint32_t kMaxCallbacks = 4096;
  for (uint32_t id = 1; subscriber && id < kMaxCallbacks; ++id)
    if (const char *name = nullptr;
        call(cupti, "cuptiGetCallbackName", kDriverDomain, id, &name) && name &&
        findHook(name))
      call(cupti, "cuptiEnableCallback", 1, subscriber, kDriverDomain, id);
  return 1;
}

} // namespace swz_record
