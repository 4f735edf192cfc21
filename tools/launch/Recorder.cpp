//===- Recorder.cpp - The library that swz record injects -----------------===//
//
// The CUDA driver loads this library into the user's program, and CUPTI calls
// it after each call to the driver that loads code or launches it. It appends
// to a log in the folder that SWZ_RECORD_FOLDER names, a line at a time, so a
// crash loses nothing. Fields are separated by tabs:
//
//     image   FILE  FOLDER                 code as the driver got it, and where
//                                          its PTX may lie
//     launch  FILE  SYMBOL  NUMBERS  HEX   the numbers are those of `Geometry`,
//                                          the static shared bytes and the
//                                          architecture of the PTX
//     more    SYMBOL                       launches were left out
//
// It links nothing, not even libc, so that one build loads into any program.
// Hence it uses no container of the C++ library. The types match those of
// cuda.h and cupti.h, which swz builds without.
//
//===----------------------------------------------------------------------===//

#include "RecorderLimits.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <unistd.h>

using namespace swz_record;

namespace {

using Handle = void *;
using Sizes = std::array<unsigned, 3>;

struct Geometry {
  Sizes grid, block;
  unsigned dynamicBytes;
  Sizes cluster = {1, 1, 1};
};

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

/// A module or a library that the program has loaded.
struct Image {
  Image *next;
  Handle handle;
  bool isLibrary;
  const char *bytes;
  size_t size;
  /// `copy` is null if `bytes` lie in the program's own code. `file` is null
  /// until they are saved.
  char *copy, *folder, *file;
};

struct Function {
  Function *next;
  Handle handle;
  Image *image;
  /// For each launch so far, the hashes of its geometry and of all of it.
  std::array<std::array<uint64_t, 2>, kMaxLaunches> seen;
  size_t launches;
  bool hasMore;
};

struct Hook {
  const char *name;
  void (*run)(void **arguments);
};

} // namespace

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *driver;
static char *folder;
static FILE *journal;
static Image *images;
static Function *functions;

template <typename... Args>
static bool call(void *library, const char *name, Args... args) {
  auto *function = reinterpret_cast<int (*)(Args...)>(dlsym(library, name));
  return function && function(args...) == 0;
}

static char *getPath(const char *name) {
  char *path = nullptr;
  return asprintf(&path, "%s/%s", folder, name) < 0 ? nullptr : path;
}

/// Tells the user of a `problem`, and `swz record` that the log is not whole.
static void giveUp(const char *problem) {
  char *path = getPath(kIntactFile);
  if (path && unlink(path) == 0)
    fprintf(stderr, "swz record: %s\n", problem);
  free(path);
}

static void endLine() {
  if (fputc('\n', journal) == EOF || fflush(journal) || ferror(journal))
    giveUp("cannot write to the temporary folder");
}

template <typename T>
static T *prepend(T *&list) {
  auto *node = static_cast<T *>(calloc(1, sizeof(T)));
  if (!node)
    abort();
  node->next = list;
  return list = node;
}

/// The size of a fatbin, a cubin or PTX text, which the driver is not told.
static size_t measureImage(const char *bytes) {
  if (!strncmp(bytes, kFatbinMagic.data(), kFatbinMagic.size())) {
    uint16_t header = 0;
    uint64_t body = 0;
    memcpy(&header, bytes + 6, sizeof header);
    memcpy(&body, bytes + 8, sizeof body);
    return header + body;
  }
  if (strncmp(bytes, ELFMAG, SELFMAG) != 0)
    return strlen(bytes);
  Elf64_Ehdr elf;
  memcpy(&elf, bytes, sizeof elf);
  return std::max(elf.e_shoff + uint64_t{elf.e_shnum} * elf.e_shentsize,
                  elf.e_phoff + uint64_t{elf.e_phnum} * elf.e_phentsize);
}

template <bool isLibrary>
static void loadData(void **arguments) {
  const char *bytes = static_cast<char *>(arguments[1]);
  // nvcc wraps a fatbin in a magic number, a version and then its address.
  if (!strncmp(bytes, "\xB1\x43\x62\x46", 4))
    bytes = static_cast<char **>(arguments[1])[1];
  Image &image = *prepend(images);
  image.handle = *static_cast<Handle *>(arguments[0]);
  image.isLibrary = isLibrary;
  image.size = measureImage(bytes);
  image.bytes = bytes;
  // Libraries hold gigabytes of fatbins, which stay where they are.
  if (Dl_info owner; *bytes != kFatbinMagic[0] || !dladdr(bytes, &owner)) {
    image.bytes = image.copy = static_cast<char *>(malloc(image.size));
    if (!image.copy)
      abort();
    memcpy(image.copy, bytes, image.size);
  }
  if (const char *cache = getenv("TRITON_CACHE_DIR"))
    image.folder = canonicalize_file_name(cache);
}

template <bool isLibrary>
static void loadFile(void **arguments) {
  const char *path = static_cast<char *>(arguments[1]);
  FILE *file = fopen(path, "rbe");
  if (!file)
    return;
  Image &image = *prepend(images);
  image.handle = *static_cast<Handle *>(arguments[0]);
  image.isLibrary = isLibrary;
  FILE *copy = open_memstream(&image.copy, &image.size);
  for (int byte; copy && (byte = getc_unlocked(file)) != EOF;)
    putc_unlocked(byte, copy);
  if (copy)
    fclose(copy);
  fclose(file);
  image.bytes = image.copy;
  if ((image.folder = canonicalize_file_name(path)))
    *strrchr(image.folder, '/') = 0;
}

/// Forgets an image and its functions, since the driver reuses their handles.
static void unload(void **arguments) {
  for (Image *image = images; image; image = image->next)
    if (image->handle == arguments[0]) {
      image->handle = nullptr;
      free(image->copy);
      image->bytes = image->copy = nullptr;
    }
  for (Function *function = functions; function; function = function->next)
    if (!function->image || !function->image->handle)
      function->handle = nullptr;
}

static Image *findImage(Handle function, Handle library, const char *symbol) {
  Handle owner = library;
  if (!owner)
    call(driver, "cuFuncGetModule", &owner, function);
  for (Image *image = images; image && owner; image = image->next)
    if (image->handle == owner)
      return image;
  // A function of a library is in a module that the driver has made itself.
  for (Image *image = images; image; image = image->next)
    if (Handle kernel = nullptr, own = nullptr;
        image->isLibrary && image->handle &&
        call(driver, "cuLibraryGetKernel", &kernel, image->handle, symbol) &&
        call(driver, "cuKernelGetFunction", &own, kernel) && own == function)
      return image;
  return nullptr;
}

/// The name of the file that has `image`, or nothing.
static const char *save(Image *image) {
  if (!image || image->file)
    return image ? strrchr(image->file, '/') + 1 : "";
  image->file = getPath("image-XXXXXX");
  FILE *file = fdopen(mkstemp(image->file), "wb");
  bool isWritten =
      file && fwrite(image->bytes, 1, image->size, file) == image->size;
  if ((file && fclose(file)) || !isWritten)
    giveUp("cannot write to the temporary folder");
  const char *name = strrchr(image->file, '/') + 1;
  fprintf(journal, "image\t%s\t%s", name, image->folder ? image->folder : "");
  endLine();
  return name;
}

/// Calls `visit` with the bytes of each parameter. A launch has them one by one
/// in `parameters`, or packed in a buffer that `extra` names.
template <typename Visitor>
static void visitParameters(Handle function, void **parameters, void **extra,
                            Visitor visit) {
  constexpr uintptr_t kBufferKey = 1;
  const unsigned char *packed = nullptr;
  for (; !parameters && extra && *extra; extra += 2)
    if (reinterpret_cast<uintptr_t>(*extra) == kBufferKey)
      packed = static_cast<unsigned char *>(extra[1]);
  for (size_t index = 0, offset = 0, size = 0;
       (parameters || packed) &&
       call(driver, "cuFuncGetParamInfo", function, index, &offset, &size);
       ++index)
    visit(packed ? packed + offset
                 : static_cast<unsigned char *>(parameters[index]),
          size);
}

/// Mixes `bytes` into `hash`. Of a pointer, only the alignment counts.
static void mix(uint64_t &hash, const void *bytes, size_t size) {
  constexpr int kMemoryType = 2;
  constexpr uint64_t kGolden = 0x9E3779B97F4A7C15, kCacheLine = 128;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, static_cast<const char *>(bytes) + at,
           std::min(sizeof word, size - at));
    if (unsigned type = 0;
        word > UINT32_MAX &&
        call(driver, "cuPointerGetAttribute", &type, kMemoryType, word))
      word = ~(word % kCacheLine);
    hash = (hash ^ hash >> 32 ^ word) * kGolden;
  }
}

static void record(Handle handle, const Geometry &geometry, void **parameters,
                   void **extra) {
  // A launch names either a function, or a kernel of a library.
  Handle library = nullptr;
  if (Handle own = nullptr;
      call(driver, "cuKernelGetLibrary", &library, handle) &&
      call(driver, "cuKernelGetFunction", &own, handle))
    handle = own;
  const char *symbol = nullptr;
  if (!call(driver, "cuFuncGetName", &symbol, handle))
    return giveUp("the driver does not name a kernel that was launched");
  Function *function = functions;
  while (function && function->handle != handle)
    function = function->next;
  if (!function) {
    function = prepend(functions);
    function->handle = handle;
    function->image = findImage(handle, library, symbol);
  }

  std::array<uint64_t, 2> key{};
  mix(key[0], &geometry, sizeof geometry);
  key[1] = key[0];
  visitParameters(handle, parameters, extra,
                  [&](const void *at, size_t size) { mix(key[1], at, size); });
  auto *begin = function->seen.data(), *end = begin + function->launches;
  if (std::find(begin, end, key) != end)
    return;
  if (function->launches == kMaxLaunches ||
      std::count_if(begin, end, [&](const auto &other) {
        return other[0] == key[0];
      }) == kMaxLaunchesOfAGeometry) {
    if (!function->hasMore) {
      fprintf(journal, "more\t%s", symbol);
      endLine();
    }
    function->hasMore = true;
    return;
  }
  function->seen[function->launches++] = key;

  fprintf(journal, "launch\t%s\t%s\t", save(function->image), symbol);
  for (const Sizes &sizes : {geometry.grid, geometry.block, geometry.cluster})
    fprintf(journal, "%u %u %u ", sizes[0], sizes[1], sizes[2]);
  constexpr int kStaticBytes = 1, kArchitecture = 5;
  int staticBytes = 0, architecture = 0;
  if (!call(driver, "cuFuncGetAttribute", &staticBytes, kStaticBytes, handle) ||
      !call(driver, "cuFuncGetAttribute", &architecture, kArchitecture, handle))
    giveUp("the driver does not describe a kernel that was launched");
  fprintf(journal, "%u %d %d\t", geometry.dynamicBytes, staticBytes,
          architecture);
  visitParameters(handle, parameters, extra,
                  [](const unsigned char *at, size_t size) {
                    for (size_t byte = 0; byte < size; ++byte)
                      fprintf(journal, "%02x", at[byte]);
                    fputc(' ', journal);
                  });
  endLine();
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
