//===- SourceLaunches.cpp - The launches in a file of CUDA C++ ------------===//
//
// nvcc turns a launch into plain C++: a call that takes the grid and the block,
// and a call to a stub that takes the arguments. swz replaces the insides of
// both by `asm` comments, and has the host compiler optimize the file. Each
// value that has become a constant is then in the assembly:
//
//     dim3 threads(32, 8);                   #swz open 0
//     copy<<<n / 32, threads>>>(out, 33);    #swz stub
//                                            #swz parameter
//                                            #swz parameter
//                                            #swz bytes 0 4 33
//                                            #swz kernel 7 copy
//                                            #swz site 0 7 -1 1 1 32 8 1 0
//
//===----------------------------------------------------------------------===//

#include "SourceLaunches.h"

#include "Output.h"
#include "Scratch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

#include <map>

using namespace llvm;

namespace mlir::swz {

static constexpr StringLiteral kConfigure = "__cudaPushCallConfiguration(";

/// Takes the place of the header that nvcc's stubs get their macros from.
static constexpr StringLiteral kStubMacros = R"probe(
#include_next "crt/host_runtime.h"
#ifndef __clang__
typedef int swzHostIsGcc;
#endif
#undef __cudaLaunchPrologue
#undef __cudaSetupArg
#undef __cudaSetupArgSimple
#undef __cudaLaunch
#undef __cudaRegisterEntry
#define __cudaLaunchPrologue(count) __asm__ volatile("#swz stub" :)
#define __cudaSetupArg(value, offset) swzParameter(value)
#define __cudaSetupArgSimple(value, offset) swzParameter(value)
#define __cudaLaunch(kernel, ...) enum { id = __COUNTER__ }; swzKernel = id; \
  __asm__ volatile("#swz kernel %c0 " #kernel : : "i"(id))
#define __cudaRegisterEntry(handle, kernel, symbol, limit) \
  __asm__ volatile("#swz entry " #symbol " ((char *)" #kernel ")" :)
)probe";

/// `SwzSite` takes the place of `kConfigure`. Its destructor runs right after
/// the stub, so `swzKernel` is a constant there if the stub has been inlined,
/// unless the destructor of a temporary argument comes between.
static constexpr StringLiteral kProbes = R"probe(
#define SWZ_INLINE __attribute__((always_inline)) inline
#define SWZ_NUMBER(x) "i"(__builtin_constant_p(x) ? (int)(x) : -1)
extern "C++" {
static int swzKernel;
template <int site> struct SwzSite {
  dim3 grid, block;
  size_t bytes;
  SWZ_INLINE SwzSite(dim3 grid, dim3 block = 1, size_t bytes = 0,
                     CUstream_st * = 0)
      : grid(grid), block(block), bytes(bytes) {
    swzKernel = -1;
    __asm__ volatile("#swz open %c0" : : "i"(site));
  }
  SWZ_INLINE operator bool() const { return false; }
  SWZ_INLINE ~SwzSite() {
    int kernel = swzKernel, shared = bytes;
    dim3 g = grid, b = block;
    __asm__ volatile("#swz site %c0 %c1 %c2 %c3 %c4 %c5 %c6 %c7 %c8" : :
        "i"(site), SWZ_NUMBER(kernel), SWZ_NUMBER(g.x), SWZ_NUMBER(g.y),
        SWZ_NUMBER(g.z), SWZ_NUMBER(b.x), SWZ_NUMBER(b.y), SWZ_NUMBER(b.z),
        SWZ_NUMBER(shared));
  }
};
template <class Piece, int end> struct SwzPieces {
  static SWZ_INLINE void print(const volatile char *start) {
    enum { offset = end - sizeof(Piece) };
    SwzPieces<Piece, offset>::print(start);
    Piece piece;
    __builtin_memcpy(&piece, (const char *)start + offset, sizeof piece);
    if (__builtin_constant_p(piece))
      __asm__ volatile("#swz bytes %c0 %c1 %c2" : :
          "i"(offset), "i"(sizeof piece), SWZ_NUMBER(piece));
  }
};
template <class Piece> struct SwzPieces<Piece, 0> {
  static SWZ_INLINE void print(const volatile char *) {}
};
// Small structs go byte by byte, since a flag may share its word with padding.
template <class T> static SWZ_INLINE void swzParameter(T &value) {
  enum { size = sizeof(T) < 512 ? sizeof(T) : 512 };
  enum { words = size % 4 || (__is_class(T) && size <= 64) ? 0 : size };
  __asm__ volatile("#swz parameter" :);
  const volatile char *start = &reinterpret_cast<const volatile char &>(value);
  SwzPieces<int, words>::print(start);
  SwzPieces<signed char, size - words>::print(start);
}
}
#define main swzMain
)probe";

/// Constants must flow through the file's own functions, and no two launches
/// may share code. GCC inlines little into `main`, so `kProbes` renames it.
static constexpr StringLiteral
    kHostFlags = "-S,-w,-O1,-g0,-fno-lto,-fno-pic,-fno-pie,-finline-functions,",
    kClangFlags = "-mllvm,-inline-threshold=10000",
    kGccFlags =
        "-finline-small-functions,-fno-guess-branch-probability,"
        "--param=early-inlining-insns=400,--param=max-inline-insns-auto=2000,"
        "--param=max-inline-insns-single=2000,--param=large-function-growth="
        "1000,"
        "--param=large-stack-frame=100000,--param=inline-unit-growth=200";

/// Puts the probes into `host`, the preprocessed host code. `origins` gets the
/// source location of each launch.
static std::string addProbes(StringRef host,
                             std::vector<std::string> &origins) {
  std::string probed;
  StringRef file;
  int64_t number = 0;
  bool isDeclared = false;
  for (StringRef line : split(host, '\n')) {
    ++number;
    if (StringRef marker = line;
        marker.consume_front("# ") && !marker.consumeInteger(10, number)) {
      --number;
      file = marker.split('"').second.rsplit('"').first;
    }
    bool declares = !isDeclared && line.contains(kConfigure);
    while (isDeclared && line.contains(kConfigure)) {
      auto [before, after] = line.split(kConfigure);
      probed += formatv("{0}SwzSite<{1}>(", before, origins.size());
      origins.push_back(formatv("the launch at {0}:{1}", file, number));
      line = after;
    }
    probed += (line + "\n" + (declares ? StringRef(kProbes) : "")).str();
    isDeclared |= declares;
  }
  return probed;
}

static SmallVector<int64_t> parseNumbers(StringRef text) {
  SmallVector<int64_t> numbers;
  for (StringRef word : split(text, ' '))
    if (word.getAsInteger(10, numbers.emplace_back()))
      numbers.back() = -1;
  return numbers;
}

static std::vector<int64_t> getSizes(ArrayRef<int64_t> numbers) {
  return *min_element(numbers) > 0 ? numbers.vec() : std::vector<int64_t>();
}

static std::vector<KernelLaunch> readProbes(StringRef assembly,
                                            ArrayRef<std::string> origins) {
  std::multimap<int64_t, KernelLaunch> bySite;
  StringMap<StringRef> symbols;
  KernelLaunch launch;
  int64_t kernel = -1, openSite = -1;
  unsigned parameters = 0;
  for (StringRef line : split(assembly, '\n')) {
    line = line.trim();
    if (!line.consume_front("#swz "))
      continue;
    auto [kind, rest] = line.split(' ');
    SmallVector<int64_t> numbers = parseNumbers(rest);
    constexpr size_t kSiteNumbers = 9;
    if (kind == "entry") {
      symbols[rest.split(' ').second] = rest.split(' ').first;
    } else if (kind == "open") {
      openSite = numbers[0];
      kernel = -1;
    } else if (kind == "stub") {
      if (kernel >= 0)
        openSite = -1;
      launch = {};
      kernel = -1;
      parameters = 0;
    } else if (kind == "parameter") {
      ++parameters;
    } else if (kind == "bytes" && numbers.size() == 3) {
      launch.arguments.push_back({parameters - 1, numbers[2], numbers[0],
                                  static_cast<unsigned>(numbers[1])});
    } else if (kind == "kernel") {
      kernel = numbers[0];
      launch.symbol = rest.split(' ').second;
    } else if (kind == "site" && numbers.size() == kSiteNumbers) {
      // The compiler may have moved code, so check that the last stub is this
      // site's: it has said so, or it is the only one since the site began.
      bool isOwn =
          kernel >= 0 && (kernel == numbers[1] || openSite == numbers[0]);
      kernel = openSite = -1;
      if (!isOwn || static_cast<size_t>(numbers[0]) >= origins.size())
        continue;
      launch.origin = origins[numbers[0]];
      launch.gridSize = getSizes(ArrayRef(numbers).slice(2, 3));
      launch.blockSize = getSizes(ArrayRef(numbers).slice(5, 3));
      if (numbers.back() >= 0)
        launch.dynamicSharedBytes = numbers.back();
      bySite.insert({numbers[0], launch});
    }
  }
  std::vector<KernelLaunch> launches;
  for (KernelLaunch &each : make_second_range(bySite)) {
    each.symbol = symbols.lookup(each.symbol);
    launches.push_back(std::move(each));
  }
  return launches;
}

/// Whether `special` is the same launch as `general`, with at least the same
/// constants.
static bool refines(const KernelLaunch &special, const KernelLaunch &general) {
  auto isKept = [&](const ArgumentValue &known) {
    return any_of(special.arguments, [&](const ArgumentValue &own) {
      return own.index == known.index && own.offset == known.offset &&
             own.value == known.value;
    });
  };
  return special.symbol == general.symbol && special.origin == general.origin &&
         (general.blockSize.empty() ||
          general.blockSize == special.blockSize) &&
         (general.gridSize.empty() || general.gridSize == special.gridSize) &&
         (!general.dynamicSharedBytes ||
          general.dynamicSharedBytes == special.dynamicSharedBytes) &&
         all_of(general.arguments, isKept);
}

/// The flags of `options` that suit a file that is already preprocessed.
static NvccOptions getHostOptions(const NvccOptions &options, bool isGcc) {
  NvccOptions host = options;
  host.flags.clear();
  StringRef last;
  for (StringRef flag : options.flags) {
    auto includes = [](StringRef name) {
      return name == "-include" || name == "--pre-include";
    };
    bool isForOtherTool = last.starts_with("-X") || last.ends_with("-options");
    bool optimizes = flag.starts_with("-O") && flag.size() == 3;
    if (isForOtherTool ||
        !(includes(last) || includes(flag.split('=').first) || optimizes))
      host.flags.push_back(flag.str());
    last = flag.contains('=') ? "" : flag;
  }
  host.flags.insert(
      host.flags.end(),
      {"-Xcompiler", (kHostFlags + (isGcc ? kGccFlags : kClangFlags)).str()});
  return host;
}

Expected<std::vector<KernelLaunch>>
findSourceLaunches(StringRef path, const NvccOptions &options) {
  std::vector<KernelLaunch> launches;
  FileContents whole = runNvcc(path, options, {"-x", "cu", "-E"});
  if (!whole)
    return whole.takeError();
  if (!(*whole)->getBuffer().contains("<<<"))
    return launches;

  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  std::ignore = sys::fs::create_directory((*scratch)->getPath("crt"));
  if (Error error = writeFiles(
          {{(*scratch)->getPath("crt/host_runtime.h"), {kStubMacros}}}))
    return error;
  FileContents host = runNvcc(path, options,
                              {"-x", "cu", "-cuda", "-fdevice-syntax-only",
                               "-I", (*scratch)->getFolder()});
  if (!host)
    return host.takeError();
  std::vector<std::string> origins;
  std::string probed = (*scratch)->getPath("host.cpp");
  if (Error error =
          writeFiles({{probed, {addProbes((*host)->getBuffer(), origins)}}}))
    return error;
  if (origins.empty())
    return launches;
  bool isGcc = (*host)->getBuffer().contains("swzHostIsGcc");
  FileContents assembly =
      runNvcc(probed, getHostOptions(options, isGcc), {"-c"});
  if (!assembly)
    return assembly.takeError();

  // A function that is inlined into its callers also stays as it is. Keep the
  // copies of its launches that know more.
  for (KernelLaunch &launch : readProbes((*assembly)->getBuffer(), origins)) {
    if (any_of(launches,
               [&](const KernelLaunch &kept) { return refines(kept, launch); }))
      continue;
    erase_if(launches,
             [&](const KernelLaunch &kept) { return refines(launch, kept); });
    launches.push_back(std::move(launch));
  }
  return launches;
}

} // namespace mlir::swz
