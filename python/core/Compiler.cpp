//===- Compiler.cpp - The generator, compiler, report and layouts ---------===//

#include "Core.h"
#include "Nvcc.h"
#include "swz/Kernels/Permute.h"
#include "swz/Notation/Notation.h"
#include "swz/Notation/Picture.h"
#include "swz/Runtime/Device.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using Numbers = std::vector<int64_t>;
using OpenNumbers = std::vector<std::optional<int64_t>>;

/// A `.cu` file is read as its PTX.
static nb::bytes readPath(const nb::bytes &given, const std::string &toolkit) {
  StringRef path = toRef(given);
  std::unique_ptr<llvm::MemoryBuffer> contents;
  runInSession([&](Session &) {
    return (isCudaSource(path) ? compileCuda(path, {}, toolkit)
                               : readSource(path))
        .moveInto(contents);
  });
  return toBytes(contents->getBuffer());
}

static Numbers withDynamic(const OpenNumbers &numbers) {
  Numbers result;
  for (std::optional<int64_t> number : numbers)
    result.push_back(number.value_or(ShapedType::kDynamic));
  return result;
}

static nb::bytes writePermute(const OpenNumbers &shape, const Numbers &perm,
                              const OpenNumbers &strides,
                              const std::string &type,
                              const std::string &resultType, int64_t alignment,
                              int64_t outputAlignment, bool saturates) {
  std::string text;
  runInSession([&](Session &session) -> Error {
    PermuteOptions options{
        withDynamic(shape), perm,           {}, {}, withDynamic(strides),
        alignment,          outputAlignment};
    options.saturates = saturates;
    if (Error error =
            session.parseElementType(type).moveInto(options.elementType))
      return error;
    if (Error error =
            session.parseElementType(resultType).moveInto(options.resultType))
      return error;
    Expected<OwningOpRef<ModuleOp>> module = generatePermute(options);
    if (!module)
      return module.takeError();
    llvm::raw_string_ostream(text) << **module;
    return Error::success();
  });
  return toBytes(text);
}

/// The code, the manifest and the diagnostics. The `arch` "cpu" is the CPU
/// device.
static nb::tuple compileText(const nb::bytes &source, const std::string &name,
                             const std::string &arch, bool isCubin,
                             const std::string &toolkit, bool autoSwizzle,
                             const std::vector<unsigned> &block,
                             unsigned maxPaddingBytes, bool fma,
                             bool fastMath) {
  StringRef text = toRef(source);
  std::optional<CompiledModule> compiled;
  std::string warnings = runInSession([&](Session &session) -> Error {
    CompileOptions options{arch,
                           isCubin ? OutputFormat::Cubin : OutputFormat::Ptx};
    if (arch == "cpu")
      options = Device::openCpu()->getCompileOptions();
    options.toolkit = toolkit;
    options.autoSwizzle = autoSwizzle;
    options.blockSize = block;
    options.maxPaddingBytes = maxPaddingBytes;
    options.math = fastMath ? MathMode::Fast
                   : fma    ? MathMode::Fused
                            : MathMode::Exact;
    FileContents contents = copySource(text, name);
    if (!contents)
      return contents.takeError();
    Expected<OwningOpRef<ModuleOp>> module =
        session.parseModule(std::move(*contents), name);
    if (!module)
      return module.takeError();
    compiled = compile(**module, options);
    return compiled ? Error::success() : reported();
  });
  return nb::make_tuple(toBytes(compiled->code),
                        toText(compiled->manifest.toJson()), toText(warnings));
}

/// The report as JSON and as text, and the warnings.
static nb::tuple
countConflicts(const nb::bytes &source, const std::string &name,
               const std::string &kernel, const Numbers &block,
               const Numbers &grid,
               const std::vector<std::tuple<unsigned, int64_t>> &arguments) {
  StringRef text = toRef(source);
  ConflictOptions options{block, {}, grid, kernel};
  for (auto [index, value] : arguments)
    options.arguments.push_back({index, value});
  std::string json, explanation;
  std::string warnings = runInSession([&](Session &session) -> Error {
    FileContents contents = copySource(text, name);
    if (!contents)
      return contents.takeError();
    Expected<ConflictReport> report =
        session.countConflicts(std::move(*contents), name, options);
    if (!report)
      return report.takeError();
    json = report->toJson();
    explanation = report->toText(&session.getSource());
    return Error::success();
  });
  return nb::make_tuple(toText(json), toText(explanation), toText(warnings));
}

namespace {

/// A layout that is small enough to spell and to draw.
struct Tile {
  Tile(const std::string &text, const std::optional<Numbers> &shape,
       const std::optional<std::string> &type);

  nb::str draw(bool isSvg, const std::string &title) const;
  Numbers getOffsets() const;

  std::optional<ParsedLayout> parsed;
  std::vector<std::tuple<std::string, std::optional<std::string>>> spellings;
};

} // namespace

Tile::Tile(const std::string &text, const std::optional<Numbers> &shape,
           const std::optional<std::string> &type) {
  runInSession([&](Session &session) -> Error {
    Type element;
    if (type)
      if (Error error = session.parseElementType(*type).moveInto(element))
        return error;
    if (Error error = readLayout(text, shape,
                                 element ? std::optional(getPackedBits(element))
                                         : std::nullopt)
                          .moveInto(parsed))
      return error;
    Expected<std::vector<Spelling>> all =
        spellLayout(parsed->layout, parsed->elementBits);
    if (!all)
      return all.takeError();
    for (const Spelling &spelling : *all)
      spellings.emplace_back(spelling.notation, spelling.text);
    return Error::success();
  });
}

nb::str Tile::draw(bool isSvg, const std::string &title) const {
  std::string picture;
  raiseIfFailed(
      drawLayout(parsed->layout, parsed->elementBits,
                 {isSvg ? PictureFormat::Svg : PictureFormat::Text, title})
          .moveInto(picture));
  return toText(picture);
}

Numbers Tile::getOffsets() const {
  Numbers offsets(llvm::product_of(parsed->layout.getShape()));
  for (auto [logical, physical] : llvm::enumerate(offsets))
    physical = parsed->layout.apply(static_cast<int64_t>(logical));
  return offsets;
}

void bindCompiler(nb::module_ &module) {
  module.def("read_path", readPath)
      .def("write_permute", writePermute)
      .def("compile", compileText)
      .def("count_conflicts", countConflicts);
  nb::class_<Tile>(module, "Tile")
      .def(nb::init<const std::string &, const std::optional<Numbers> &,
                    const std::optional<std::string> &>(),
           nb::arg(), nb::arg().none(), nb::arg().none())
      .def_prop_ro(
          "shape",
          [](const Tile &tile) { return tile.parsed->layout.getShape().vec(); })
      .def_prop_ro("element_bits",
                   [](const Tile &tile) { return tile.parsed->elementBits; })
      .def_prop_ro("notes", [](const Tile &tile) { return tile.parsed->notes; })
      .def_prop_ro("attribute",
                   [](const Tile &tile) { return tile.parsed->layout.str(); })
      .def_ro("spellings", &Tile::spellings)
      .def("offsets", &Tile::getOffsets)
      .def("draw", &Tile::draw);
}

} // namespace mlir::swz
