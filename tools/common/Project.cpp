//===- Project.cpp - One report on many files -----------------------------===//

#include "Project.h"

#include "Binaries.h"
#include "ParameterNames.h"
#include "Recording.h"
#include "Scratch.h"
#include "SourceLaunches.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

Error Project::count(FileContents contents, StringRef path,
                     const ConflictOptions &own,
                     ArrayRef<std::string> skipped) {
  if (!contents)
    return contents.takeError();
  Expected<ConflictReport> part =
      session.countConflicts(std::move(*contents), path, own, layouts);
  if (!part)
    return part.takeError();
  if (!report.unreached)
    report.unreached = part->unreached;
  for (KernelReport &kernel : part->kernels) {
    if (llvm::is_contained(skipped, kernel.symbol))
      continue;
    if (options.isOneOfSeveral) {
      // A copy in another file differs in these two, which have locations.
      ConflictReport alone{{kernel}};
      alone.kernels.front().launch.clear();
      alone.kernels.front().buffers.clear();
      if (!seen.insert(alone.toJson()).second)
        continue;
      kernel.input = path;
    }
    report.kernels.push_back(std::move(kernel));
  }
  return Error::success();
}

void Project::noteFailure(Error error) {
  if (!error)
    return;
  ++failures;
  if (std::string message = llvm::toString(std::move(error)); !message.empty())
    session.getDiagnostics() << "error: " << message << '\n';
}

/// Gives `own` the launches in the CUDA C++ at `path`, which is called `name`,
/// and the names of its parameters if an argument needs them.
static void describeLaunches(StringRef path, StringRef name,
                             const NvccOptions &flags, ConflictOptions &own,
                             raw_ostream &warnings) {
  auto warn = [&](StringRef what, Error error) {
    warnings << llvm::formatv("warning: cannot read the {0} in '{1}': {2}\n",
                              what, name, llvm::toString(std::move(error)));
  };
  if (Error error = findSourceLaunches(path, flags).moveInto(own.launches))
    warn("launches", std::move(error));
  for (KernelLaunch &launch : own.launches)
    launch.origin = llvm::join(llvm::split(launch.origin, path), name);
  if (llvm::all_of(own.arguments, [](const ArgumentValue &given) {
        return given.name.empty();
      }))
    return;
  if (FileContents ptx = runNvcc(path, flags, {"-x", "cu", "-ptx", "-G"}))
    own.fields = readParameterNames((*ptx)->getBuffer());
  else
    warn("parameters' names", ptx.takeError());
}

Error Project::addCuda(ArrayRef<CudaUnit> units) {
  struct Compiled {
    ConflictOptions options;
    std::optional<FileContents> ptx;
    std::string warnings;
  };
  std::vector<Compiled> results(units.size());
  {
    // This thread too has to hold back signals until the others have cleaned
    // up.
    Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
    if (!scratch)
      return scratch.takeError();
    llvm::DefaultThreadPool pool(llvm::hardware_concurrency(nvcc.jobs));
    for (size_t index = 0; index < units.size(); ++index)
      pool.async([this, &unit = units[index], &result = results[index]] {
        result.options = options;
        FileContents &ptx =
            result.ptx.emplace(compileCuda(unit.path, unit.nvcc));
        llvm::raw_string_ostream warnings(result.warnings);
        if (ptx && (*ptx)->getBuffer().contains(".entry"))
          describeLaunches(unit.path, unit.path, unit.nvcc, result.options,
                           warnings);
      });
    pool.wait();
  }
  for (auto [unit, result] : llvm::zip(units, results)) {
    session.getDiagnostics() << result.warnings;
    Error error = count(std::move(*result.ptx), unit.path, result.options);
    if (!options.isOneOfSeveral)
      return error;
    noteFailure(std::move(error));
  }
  return Error::success();
}

Error Project::noteMissingPtx(StringRef path, std::vector<std::string> symbols,
                              bool hasOthers) {
  // A kernel's symbol has its name, without namespaces and template arguments.
  StringRef wanted = StringRef(options.kernel).split('<').first;
  wanted = wanted.substr(wanted.rfind(':') + 1);
  llvm::erase_if(symbols,
                 [&](StringRef symbol) { return !symbol.contains(wanted); });
  if (symbols.empty())
    return Error::success();
  std::string problem = describeMissingPtx(path, symbols);
  if (!hasOthers && !options.isOneOfSeveral)
    return fail("{0}", problem);
  session.getDiagnostics() << "warning: " << problem << '\n';
  kernelsWithoutPtx += symbols.size();
  return Error::success();
}

Error Project::addRecording(StringRef text, StringRef path) {
  Expected<Recording> recording = Recording::parse(text, path);
  if (!recording)
    return recording.takeError();
  if (Error error = noteMissingPtx(path, recording->listKernelsWithoutPtx(),
                                   !recording->modules.empty()))
    return error;
  size_t first = report.kernels.size();
  for (auto [number, ptx] : llvm::enumerate(recording->modules)) {
    ConflictOptions own = options;
    own.isOneOfSeveral |= recording->modules.size() > 1;
    own.launches = recording->getLaunches(static_cast<int64_t>(number));
    noteFailure(count(llvm::MemoryBuffer::getMemBufferCopy(
                          ptx, llvm::formatv("{0}({1}.ptx)", path, number)),
                      path, own));
  }
  for (KernelReport &kernel : llvm::drop_begin(report.kernels, first))
    if (llvm::is_contained(recording->truncated, kernel.symbol))
      kernel.launch += "; the program made more than the recording keeps";
  return Error::success();
}

Error Project::addDatabase(StringRef path) {
  Expected<std::vector<CudaUnit>> units = readCompileCommands(path, nvcc);
  if (!units)
    return units.takeError();
  options.isOneOfSeveral = true;
  return addCuda(*units);
}

Error Project::addBinary(StringRef path) {
  Expected<DeviceCode> code = readDeviceCode(path, nvcc.arch, nvcc.toolkit);
  if (!code)
    return code.takeError();
  if (code->modules.empty() && code->withoutPtx.empty() &&
      !options.isOneOfSeveral)
    return fail("'{0}' has no CUDA kernel", path);
  if (Error error =
          noteMissingPtx(path, code->withoutPtx, !code->modules.empty()))
    return error;
  options.isOneOfSeveral |= code->modules.size() > 1;
  for (PtxModule &module : code->modules)
    noteFailure(
        count(std::move(module.text), path, options, module.superseded));
  return Error::success();
}

Error Project::addContents(std::unique_ptr<llvm::MemoryBuffer> text,
                           StringRef name) {
  if (isRecording(text->getBuffer()))
    return addRecording(text->getBuffer(), name);
  if (isPtx(text->getBuffer()) || !isCudaText(text->getBuffer()))
    return count(std::move(text), name, options);
  ConflictOptions own = options;
  FileContents ptx = compileCudaText(
      *text, nvcc, [&](StringRef path, const NvccOptions &flags) {
        describeLaunches(path, name, flags, own, session.getDiagnostics());
      });
  session.getSources().AddNewSourceBuffer(std::move(text), SMLoc());
  return count(std::move(ptx), name, own);
}

Error Project::addText(std::unique_ptr<llvm::MemoryBuffer> text,
                       StringRef name) {
  if (Error error = addContents(std::move(text), name))
    return error;
  return checkAnyKernel();
}

Error Project::addFile(StringRef path) {
  constexpr StringLiteral kDatabase = "compile_commands.json";
  SmallString<128> inside = path;
  llvm::sys::path::append(inside, kDatabase);
  if (llvm::sys::fs::is_directory(path) && llvm::sys::fs::exists(inside))
    return addDatabase(inside);
  if (path.ends_with(kDatabase))
    return addDatabase(path);
  if (isBinary(path))
    return addBinary(path);
  FileContents text = readSource(path);
  if (!text)
    return text.takeError();
  // A header or a .cpp file is compiled where it is, so that it finds its
  // includes.
  if (path != "-" && !isPtx((*text)->getBuffer()) &&
      isCudaText((*text)->getBuffer()))
    return addCuda(CudaUnit{path.str(), nvcc});
  return addContents(std::move(*text), path);
}

Error Project::addFiles(ArrayRef<std::string> paths) {
  bool isAlone = paths.size() == 1;
  options.isOneOfSeveral = !isAlone;
  while (!paths.empty()) {
    std::vector<CudaUnit> units;
    for (const std::string &path : paths.take_while(isCudaSource))
      units.push_back({path, nvcc});
    Error error = units.empty() ? addFile(paths.front()) : addCuda(units);
    if (error && isAlone)
      return error;
    noteFailure(std::move(error));
    paths = paths.drop_front(std::max<size_t>(units.size(), 1));
  }
  return checkAnyKernel();
}

Error Project::checkAnyKernel() {
  if (!report.kernels.empty())
    return failed(checkAnyCounted(report)) ? reported() : Error::success();
  if (failures)
    return reported();
  if (options.kernel.empty())
    return fail("none of the files has a kernel that swz can read");
  return fail("none of the files has a kernel '{0}' that swz can read",
              options.kernel);
}

Error Project::checkComplete() const {
  if (failures)
    return fail("the report leaves out {0} {1} with errors", failures,
                failures > 1 ? "files" : "file");
  return Error::success();
}

} // namespace mlir::swz
