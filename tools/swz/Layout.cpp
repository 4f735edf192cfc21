//===- Layout.cpp - swz layout --------------------------------------------===//

#include "Command.h"
#include "swz/Notation/Notation.h"
#include "swz/Notation/Picture.h"
#include "swz/Notation/Requests.h"
#include "llvm/Support/Process.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// Parses one warp's request: along a row, down a column, or written as a line
/// of a trace.
static Expected<WarpRequest> parseAccess(StringRef text, int64_t bytes,
                                         ArrayRef<int64_t> shape,
                                         int64_t elementBits) {
  int64_t size = ShapedType::getNumElements(shape) * elementBits / CHAR_BIT;
  int64_t rowBits = shape.back() * elementBits, rowBytes = rowBits / CHAR_BIT;
  WarpRequest request{AccessKind::Load,
                      bytes ? bytes
                            : llvm::divideCeilSigned(elementBits, CHAR_BIT)};
  if (text.ltrim().starts_with("{")) {
    if (Error error = parseRequest(text).moveInto(request))
      return fail("--access: {0}", llvm::toString(std::move(error)));
  } else if (text == "row" || text == "column") {
    if (!llvm::is_contained({1, 2, 4, 8, 16}, request.bytes) ||
        rowBits % (request.bytes * CHAR_BIT))
      return fail("--access-bytes must be 1, 2, 4, 8 or 16, and divide a row");
    int64_t rows = size / rowBytes;
    for (int64_t lane = 0; lane < kWarpLanes && lane * request.bytes < size;
         ++lane) {
      request.mask |= 1U << lane;
      request.offsets[lane] =
          text == "row" ? lane * request.bytes
                        : lane % rows * rowBytes + lane / rows * request.bytes;
    }
  } else {
    return fail(
        "--access takes row, column or a JSON line of a trace, not '{0}'",
        text);
  }
  return request;
}

static std::string listSpellings(ArrayRef<Spelling> spellings) {
  std::string list;
  for (const Spelling &spelling : spellings)
    list += llvm::formatv("{0,-21}{1}\n", spelling.notation,
                          spelling.text.value_or("no exact equivalent"));
  return list;
}

static Expected<std::string> findSpelling(ArrayRef<Spelling> spellings,
                                          StringRef notation) {
  SmallVector<StringRef> names;
  for (const Spelling &spelling : spellings) {
    names.push_back(spelling.notation);
    if (spelling.notation != notation)
      continue;
    if (const std::optional<std::string> &text = spelling.text)
      return *text + "\n";
    return fail("the layout has no exact equivalent in the notation '{0}'",
                notation);
  }
  return fail("--to takes one of {0}", llvm::iterator_range(names));
}

Error showLayout(Command &command) {
  auto &input = command.addInput("LAYOUT");
  auto &shapeFlag = command.add<std::string>(
      "shape", "RxC", "The tile's extents, unless the layout states them");
  auto &type = command.add<std::string>(
      "type", "type",
      "The element type (default: what the layout states, or f32)");
  auto &access =
      command.add<std::string>("access", "access",
                               "Mark one warp's access: row, column, or a JSON "
                               "line of a trace in logical bytes");
  auto &accessBytes = command.add<unsigned>(
      "access-bytes", "n", "Bytes for each lane of a row or column access");
  auto &svg = command.add<std::string>("svg", "file",
                                       "Write the grids as SVG, not as text");
  auto &html = command.add<std::string>(
      "html", "file",
      "Write a page on which any access can be tried, in place of the grids");
  auto &notation = command.add<std::string>(
      "to", "notation", "Print only this notation, such as cute, tma or c");
  BankFlags banks(command);
  if (Error error = command.parse())
    return error;

  std::string text = input;
  if (text.empty())
    return fail("name a layout: a #swz, Triton or IREE attribute, a memref, a "
                "!ttg.memdesc, a Gluon or CuTe layout, Swizzle<B,M,S>, "
                "strided<[33, 1]>, tma:128B, chunk:16 or none");
  if (text == "-") {
    FileContents contents = readSource(text);
    if (!contents)
      return contents.takeError();
    text = (*contents)->getBuffer();
  }
  SmallVector<int64_t> givenShape;
  Type element;
  BankModel model;
  if (Error error = parseSizes(shapeFlag, 1, 6).moveInto(givenShape))
    return error;
  if (type.getNumOccurrences())
    if (Error error = command.parseElementType(type).moveInto(element))
      return error;
  if (Error error = banks.get().moveInto(model))
    return error;
  Expected<ParsedLayout> parsed = readLayout(
      text,
      givenShape.empty() ? std::nullopt : std::optional(ArrayRef(givenShape)),
      element ? std::optional(getPackedBits(element)) : std::nullopt);
  if (!parsed)
    return parsed.takeError();
  const auto &[layout, bits, notes] = *parsed;
  for (const std::string &note : notes)
    llvm::errs() << "note: " << note << '\n';
  ArrayRef<int64_t> shape = layout.getShape();
  Expected<std::vector<Spelling>> spellings = spellLayout(layout, bits);
  if (!spellings)
    return spellings.takeError();

  // If the flags give the shape but no element type, the type is f32.
  if (FloatType f32 = Float32Type::get(command.getContext());
      !element && !givenShape.empty() && bits == f32.getWidth())
    element = f32;
  PictureOptions options{
      PictureFormat::Text,
      llvm::formatv("{0:$[x]} {1}, {2}", llvm::iterator_range(shape),
                    element ? llvm::formatv("{0}", element).str()
                            : llvm::formatv("{0}-bit", bits).str(),
                    layout.str()),
      model};
  if (llvm::sys::Process::StandardOutIsDisplayed() &&
      llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty())
    options.format = PictureFormat::ColouredText;
  if (!access.empty())
    if (Error error = parseAccess(access, accessBytes, shape, bits)
                          .moveInto(options.access))
      return error;
  std::string report = listSpellings(*spellings);
  if (!notation.empty())
    if (Error error = findSpelling(*spellings, notation).moveInto(report))
      return error;
  // The grids are printed unless they go to a file.
  SmallVector<std::pair<std::string, PictureFormat>, 2> targets;
  if (!svg.empty())
    targets.emplace_back(svg, PictureFormat::Svg);
  if (!html.empty())
    targets.emplace_back(html, PictureFormat::Html);
  if (targets.empty()) {
    Expected<std::string> grids = drawLayout(layout, bits, options);
    if (!grids)
      return grids.takeError();
    report += notation.empty() ? *grids : "";
  }
  SmallVector<std::string> pictures(targets.size());
  SmallVector<OutputFile> files;
  for (auto [target, picture] : llvm::zip(targets, pictures)) {
    options.format = target.second;
    if (Error error = drawLayout(layout, bits, options).moveInto(picture))
      return error;
    files.push_back({target.first, {picture}});
  }
  if (svg != "-" && html != "-")
    files.push_back({"-", {report}});
  return writeFiles(files);
}

} // namespace mlir::swz
