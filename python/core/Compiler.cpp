//===- Compiler.cpp - The generators, the compiler and the report ---------===//

#include "Command.h"
#include "Core.h"
#include "ParameterNames.h"
#include "Project.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Runtime/Device.h"
#include "swz/Target/Resources.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

static nb::bytes readPath(const nb::bytes &given) {
  StringRef path = toRef(given);
  std::unique_ptr<llvm::MemoryBuffer> contents;
  runInSession([&](Session &) { return readSource(path).moveInto(contents); });
  return toBytes(contents->getBuffer());
}

/// What `swz gen NAME FLAGS...` prints.
static nb::bytes generate(const std::string &name,
                          const std::vector<std::string> &flags) {
  std::string text;
  runInSession([&](Session &session) {
    llvm::raw_string_ostream os(text);
    auto words = llvm::map_to_vector(
        flags, [](const std::string &flag) { return flag.c_str(); });
    Command command(words, os, session.getDiagnostics());
    return llvm::StringSwitch<Error (*)(Command &)>(name)
        .Case("transpose", genTranspose)
        .Case("permute", genPermute)
        .Default(genMatmul)(command);
  });
  return toBytes(text);
}

Expected<OwningOpRef<ModuleOp>> parseSource(Session &session,
                                            const Source &source) {
  const auto &[text, name] = source;
  FileContents contents = copySource(toRef(text), name);
  if (!contents)
    return contents.takeError();
  return session.parseModule(std::move(*contents), name);
}

std::string printModule(ModuleOp module, bool hasLocations) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().printNameLocAsPrefix().enableDebugInfo(
                       hasLocations));
  return text;
}

/// The architecture "cpu" is the CPU device.
CompileOptions getCompileOptions(const Settings &settings) {
  const auto &[arch, toolkit, given] = settings;
  const auto &[autoSwizzle, block, maxPaddingBytes, fma, fastMath, layouts,
               kernel] = given;
  CompileOptions options{arch};
  if (arch == "cpu")
    options = Device::openCpu()->getCompileOptions();
  options.toolkit = toolkit;
  options.autoSwizzle = autoSwizzle;
  options.blockSize = block;
  options.maxPaddingBytes = maxPaddingBytes;
  if (fma || fastMath)
    options.math = fastMath ? MathMode::Fast : MathMode::Fused;
  for (const auto &[buffer, layout] : layouts)
    options.layouts.push_back({buffer, layout});
  options.layoutKernel = kernel;
  return options;
}

/// The code, the manifest and the diagnostics.
static nb::tuple compileSource(const Source &source, const Settings &settings,
                               bool isCubin) {
  CompileOptions options = getCompileOptions(settings);
  if (isCubin)
    options.format = OutputFormat::Cubin;
  std::optional<CompiledModule> compiled;
  std::string warnings = runInSession([&](Session &session) -> Error {
    Expected<OwningOpRef<ModuleOp>> module = parseSource(session, source);
    if (!module)
      return module.takeError();
    compiled = compile(**module, options);
    return compiled ? Error::success() : reported();
  });
  return nb::make_tuple(toBytes(compiled->code),
                        toText(compiled->manifest.toJson()), toText(warnings));
}

/// The MLIR under the layouts of `settings`. Also the name, shape, element type
/// and layout of each of its shared buffers.
static nb::tuple applyLayouts(const Source &source, const Settings &settings) {
  CompileOptions options = getCompileOptions(settings);
  std::string text;
  std::vector<std::tuple<std::string, Numbers, std::string, std::string>> list;
  runInSession([&](Session &session) -> Error {
    Expected<OwningOpRef<ModuleOp>> module = parseSource(session, source);
    if (!module)
      return module.takeError();
    if (failed(applyLayoutOptions(**module, options)))
      return reported();
    text = printModule(**module, /*hasLocations=*/false);
    for (const auto &[name, type] :
         listSharedBuffers(**module, options.layoutKernel))
      list.emplace_back(name, type.getShape().vec(),
                        llvm::formatv("{0}", type.getElementType()),
                        type.getLayout().isIdentity()
                            ? "none"
                            : llvm::formatv("{0}", type.getLayout()).str());
    return Error::success();
  });
  return nb::make_tuple(toText(text), list);
}

/// The report on `source`, or else on the files at `paths`: as JSON, as a page
/// and as text, and the warnings.
static nb::tuple
countConflicts(const Source &source, const std::vector<nb::bytes> &paths,
               const std::vector<std::string> &nvccFlags,
               const Settings &settings, const std::string &kernel,
               const Numbers &block, const Numbers &grid,
               const std::vector<std::tuple<std::string, int64_t>> &arguments,
               const nb::bytes &debugPtx) {
  ConflictOptions options{block, {}, grid, kernel};
  if (debugPtx.size())
    options.fields = readParameterNames(toRef(debugPtx));
  for (const auto &[parameter, value] : arguments)
    if (!parseParameter(
            parameter, options.arguments.emplace_back(ArgumentValue{0, value})))
      raiseIfFailed(
          fail("'{0}' is neither a parameter's index nor its name", parameter));
  std::vector<std::string> files;
  files.reserve(paths.size());
  for (const nb::bytes &path : paths)
    files.emplace_back(toRef(path));
  CompileOptions layouts = getCompileOptions(settings);
  std::string json, explanation, page;
  std::string warnings = runInSession([&](Session &session) -> Error {
    const auto &[text, name] = source;
    FileContents contents = copySource(toRef(text), name);
    if (!contents)
      return contents.takeError();
    Project project(session, options, layouts, {nvccFlags, layouts.toolkit});
    if (Error error = files.empty()
                          ? project.addText(std::move(*contents), name)
                          : project.addFiles(files))
      return error;
    json = project.getReport().toJson();
    explanation = project.getReport().toText(&session.getSources());
    page = project.getReport().toHtml(&session.getSources());
    return project.checkComplete();
  });
  return nb::make_tuple(toText(json), toText(nameKeywords(explanation)),
                        toText(page), toText(warnings));
}

/// The registers and the SASS instructions, or None without `ptxas`.
static nb::object measureCode(const nb::bytes &ptx, const std::string &kernel,
                              const std::string &arch,
                              const std::string &toolkit) {
  std::optional<MachineCodeSize> size;
  runInSession([&](Session &) {
    return measureMachineCode(toRef(ptx), kernel, arch, toolkit).moveInto(size);
  });
  if (!size)
    return nb::none();
  return nb::make_tuple(size->registers, size->instructions);
}

static nb::tuple findOccupancy(const std::string &arch, int64_t threads,
                               int64_t sharedBytes,
                               std::optional<int64_t> registers) {
  Occupancy occupancy;
  raiseIfFailed(computeOccupancy(arch, threads, sharedBytes, registers)
                    .moveInto(occupancy));
  return nb::make_tuple(occupancy.blocks, occupancy.share);
}

void bindCompiler(nb::module_ &module) {
  module.def("read_path", readPath)
      .def("generate", generate)
      .def("compile", compileSource)
      .def("apply_layouts", applyLayouts)
      .def("count_conflicts", countConflicts)
      .def("measure_code", measureCode)
      .def("find_occupancy", findOccupancy, nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none());
}

} // namespace mlir::swz
