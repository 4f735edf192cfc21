//===- Binaries.cpp - The PTX in objects and libraries --------------------===//

#include "Binaries.h"

#include "Nvcc.h"
#include "Scratch.h"
#include "swz/Target/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>
#include <set>

using namespace llvm;

namespace mlir::swz {

bool isBinary(StringRef path) {
  static constexpr std::array<StringLiteral, 3> kMagics = {"\177ELF", "!<ar",
                                                           "\x50\xED\x55\xBA"};
  if (!sys::fs::is_regular_file(path))
    return false;
  auto start = MemoryBuffer::getFileSlice(path, kMagics[0].size(), 0,
                                          /*IsVolatile=*/true);
  return start && is_contained(kMagics, (*start)->getBuffer());
}

/// The symbols of the kernels in `ptx`, from which `cuobjdump` has removed the
/// comments.
static std::vector<std::string> listEntries(StringRef ptx) {
  std::vector<std::string> symbols;
  for (StringRef rest : drop_begin(split(ptx, ".entry ")))
    symbols.push_back(getToken(rest, "( \t\r\n").first.str());
  return symbols;
}

/// The kernels in what `cuobjdump -symbols` prints.
static std::set<std::string> listMachineKernels(StringRef listing) {
  std::set<std::string> symbols;
  for (StringRef line : split(listing, '\n'))
    if (line.contains("FUNC ") && line.contains("ENTRY ") &&
        !line.contains(" U "))
      symbols.insert(line.rtrim().rsplit(' ').second.str());
  return symbols;
}

Expected<DeviceCode> readDeviceCode(StringRef path, StringRef arch,
                                    StringRef toolkit) {
  std::optional<std::string> tool = findCuobjdump(toolkit);
  if (!tool)
    return fail("'{0}' is compiled code. To take its PTX out, swz needs "
                "cuobjdump, which is neither on the PATH nor in CUDA_HOME/bin; "
                "'pip install nvidia-cuda-cuobjdump' has it",
                path);
  rememberInput(path, FileKind::Other);
  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  SmallString<128> absolute(path);
  std::ignore = sys::fs::make_absolute(absolute);
  std::string output = (*scratch)->getPath("output"),
              errors = (*scratch)->getPath("errors");
  Scratch::Surroundings inFolder{(*scratch)->getFolder(), output, errors};
  // Without -all, cuobjdump skips relocatable code, which has the PTX under
  // -rdc.
  if (!(*scratch)->run({*tool, "-all", "-xptx", "all", absolute}, inFolder) ||
      !(*scratch)->run({*tool, "-symbols", absolute}, inFolder)) {
    auto complaint = MemoryBuffer::getFile(errors);
    StringRef text = complaint ? (*complaint)->getBuffer().trim() : "";
    if (text.contains("does not contain device code"))
      return DeviceCode();
    return fail("cuobjdump failed on '{0}': {1}", path, text);
  }

  // The files have names such as libk.2.sm_90.ptx.
  std::map<std::pair<unsigned, std::string>, std::unique_ptr<MemoryBuffer>>
      texts;
  std::error_code error;
  for (sys::fs::directory_iterator file((*scratch)->getFolder(), error), end;
       file != end && !error; file.increment(error)) {
    if (sys::path::extension(file->path()) != ".ptx")
      continue;
    StringRef name = sys::path::filename(file->path());
    auto text = MemoryBuffer::getFile(file->path());
    if (!text)
      return fail("cannot read the PTX of '{0}': {1}", path,
                  text.getError().message());
    unsigned rank = rankArch(sys::path::stem(name).rsplit('.').second, arch);
    texts[{rank, name.str()}] = MemoryBuffer::getMemBufferCopy(
        (*text)->getBuffer(), path + "(" + name + ")");
  }
  auto listing = MemoryBuffer::getFile(output);
  if (error || !listing)
    return fail("cannot read what cuobjdump found in '{0}'", path);

  DeviceCode code;
  std::set<std::string> withoutPtx =
      listMachineKernels((*listing)->getBuffer());
  StringMap<unsigned> bestRanks;
  for (auto &[order, text] : texts) {
    std::vector<std::string> symbols = listEntries(text->getBuffer());
    PtxModule module{std::move(text)};
    for (const std::string &symbol : symbols) {
      withoutPtx.erase(symbol);
      if (bestRanks.try_emplace(symbol, order.first).first->second <
          order.first)
        module.superseded.push_back(symbol);
    }
    if (module.superseded.size() < symbols.size())
      code.modules.push_back(std::move(module));
  }
  append_range(code.withoutPtx, withoutPtx);
  return code;
}

std::string describeMissingPtx(StringRef path, ArrayRef<std::string> symbols) {
  return formatv(
      "'{0}' has machine code but no PTX for {1}{2}; nvcc keeps PTX with "
      "-arch=sm_90 or -gencode=arch=compute_90,code=compute_90",
      path, symbols.front(),
      symbols.size() > 1
          ? formatv(" and {0} more kernels", symbols.size() - 1).str()
          : "");
}

} // namespace mlir::swz
