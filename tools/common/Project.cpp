//===- Project.cpp - One report on many files -----------------------------===//

#include "Project.h"

#include "Binaries.h"
#include "CompileCommands.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

Error Project::count(FileContents contents, StringRef path,
                     ArrayRef<std::string> skipped) {
  if (!contents)
    return contents.takeError();
  Expected<ConflictReport> part =
      session.countConflicts(std::move(*contents), path, options, layouts);
  if (!part)
    return part.takeError();
  if (!report.unreached)
    report.unreached = part->unreached;
  for (KernelReport &kernel : part->kernels) {
    if (llvm::is_contained(skipped, kernel.symbol))
      continue;
    if (options.isOneOfSeveral) {
      if (!seen.insert(ConflictReport{{kernel}}.toJson()).second)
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

Error Project::addDatabase(StringRef path) {
  Expected<std::vector<CudaUnit>> units = readCompileCommands(path, nvcc);
  if (!units)
    return units.takeError();
  options.isOneOfSeveral = true;
  for (const CudaUnit &unit : *units)
    noteFailure(count(compileCuda(unit.path, unit.nvcc), unit.path));
  return Error::success();
}

Error Project::addBinary(StringRef path) {
  Expected<DeviceCode> code = readDeviceCode(path, nvcc.arch, nvcc.toolkit);
  if (!code)
    return code.takeError();
  if (code->modules.empty() && code->withoutPtx.empty() &&
      !options.isOneOfSeveral)
    return fail("'{0}' has no CUDA kernel", path);
  // A kernel's symbol has its name, without namespaces and template arguments.
  StringRef wanted = StringRef(options.kernel).split('<').first;
  wanted = wanted.substr(wanted.rfind(':') + 1);
  llvm::erase_if(code->withoutPtx,
                 [&](StringRef symbol) { return !symbol.contains(wanted); });
  if (size_t missing = code->withoutPtx.size()) {
    std::string problem = llvm::formatv(
        "'{0}' has machine code but no PTX for {1}{2}; nvcc keeps PTX with "
        "-arch=sm_90 or -gencode=arch=compute_90,code=compute_90",
        path, code->withoutPtx.front(),
        missing > 1 ? llvm::formatv(" and {0} more kernels", missing - 1).str()
                    : "");
    if (code->modules.empty() && !options.isOneOfSeveral)
      return fail("{0}", problem);
    session.getDiagnostics() << "warning: " << problem << '\n';
    kernelsWithoutPtx += missing;
  }
  options.isOneOfSeveral |= code->modules.size() > 1;
  for (PtxModule &module : code->modules)
    noteFailure(count(std::move(module.text), path, module.superseded));
  return Error::success();
}

Error Project::addText(std::unique_ptr<llvm::MemoryBuffer> text,
                       StringRef name) {
  if (isPtx(text->getBuffer()) || !isCudaText(text->getBuffer()))
    return count(std::move(text), name);
  FileContents ptx = compileCudaText(*text, nvcc);
  session.getSources().AddNewSourceBuffer(std::move(text), SMLoc());
  return count(std::move(ptx), name);
}

Error Project::addFile(StringRef path) {
  constexpr StringLiteral kDatabase = "compile_commands.json";
  SmallString<128> inside = path;
  llvm::sys::path::append(inside, kDatabase);
  if (llvm::sys::fs::is_directory(path) && llvm::sys::fs::exists(inside))
    return addDatabase(inside);
  if (path.ends_with(kDatabase))
    return addDatabase(path);
  if (isCudaSource(path))
    return count(compileCuda(path, nvcc), path);
  if (isBinary(path))
    return addBinary(path);
  FileContents text = readSource(path);
  if (!text)
    return text.takeError();
  // A header or a .cpp file is compiled where it is, so that it finds its
  // includes.
  if (path != "-" && !isPtx((*text)->getBuffer()) &&
      isCudaText((*text)->getBuffer()))
    return count(compileCuda(path, nvcc), path);
  return addText(std::move(*text), path);
}

Error Project::addFiles(ArrayRef<std::string> paths) {
  options.isOneOfSeveral = paths.size() > 1;
  if (paths.size() != 1)
    for (StringRef path : paths)
      noteFailure(addFile(path));
  else if (Error error = addFile(paths.front()))
    return error;
  if (!report.kernels.empty())
    return Error::success();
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
