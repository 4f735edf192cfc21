//===- Layout.cpp - swz layout --------------------------------------------===//

#include "Command.h"
#include "IR/MemRefs.h"
#include "Layout/Notation.h"
#include "Layout/Picture.h"
#include "Layout/TraceFormat.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// A warp that reads along a row, down a column, or as a line of a trace says.
static Expected<WarpRequest> parseAccess(StringRef text, int64_t bytes,
                                         ArrayRef<int64_t> shape,
                                         int64_t elementBytes,
                                         const Layout &layout) {
  int64_t size = ShapedType::getNumElements(shape) * elementBytes;
  int64_t rowBytes = shape.back() * elementBytes;
  WarpRequest request{AccessKind::Load, bytes ? bytes : elementBytes};
  if (text.ltrim().starts_with("{")) {
    if (Error error = parseTraceLine(text).moveInto(request))
      return fail("--access: {0}", llvm::toString(std::move(error)));
  } else if (text == "row" || text == "column") {
    if (!llvm::is_contained({1, 2, 4, 8, 16}, request.bytes) ||
        rowBytes % request.bytes)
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
  if (*llvm::max_element(request.offsets) > size - request.bytes)
    return fail("--access reaches past the tile's {0} bytes", size);
  if (request.bytes > layout.getChunk() * elementBytes)
    return fail("the layout keeps only {0} bytes together, so a {1}-byte "
                "access would be split",
                layout.getChunk() * elementBytes, request.bytes);
  return request;
}

static Error printOne(ArrayRef<Spelling> spellings, StringRef notation) {
  SmallVector<StringRef> names;
  for (const Spelling &spelling : spellings) {
    names.push_back(spelling.notation);
    if (spelling.notation != notation)
      continue;
    if (const std::optional<std::string> &text = spelling.text)
      return writeFiles({{"-", {*text, "\n"}}});
    return fail("the layout has no exact equivalent in the notation '{0}'",
                notation);
  }
  return fail("--to takes one of {0}", llvm::iterator_range(names));
}

Error showLayout(Command &command) {
  auto &input = command.addInput("LAYOUT");
  auto &shapeFlag = command.add<std::string>(
      "shape", "RxC", "The tile's extents", cl::Required);
  auto &type = command.add<std::string>(
      "type", "type", "The element type (default: f32)", cl::init("f32"));
  auto &access =
      command.add<std::string>("access", "access",
                               "Mark one warp's access: row, column, or a JSON "
                               "line of a trace in logical bytes");
  auto &accessBytes = command.add<unsigned>(
      "access-bytes", "n", "Bytes for each lane of a row or column access");
  auto &svg = command.add<std::string>("svg", "file",
                                       "Write the grids as SVG, not as text");
  auto &notation = command.add<std::string>(
      "to", "notation", "Print only this notation, such as cute, tma or c");
  BankFlags banks(command);
  command.parse();

  std::string text = input;
  if (text.empty())
    return fail(
        "name a layout: a #swz or Triton attribute, Swizzle<B,M,S>, tma:128B, "
        "chunk:16 or none");
  if (text == "-") {
    FileContents contents = readSource(text);
    if (!contents)
      return contents.takeError();
    text = (*contents)->getBuffer();
  }
  SmallVector<int64_t> shape;
  Type element;
  BankModel model;
  Encoding encoding;
  if (Error error = parseSizes(shapeFlag, 1, 6).moveInto(shape))
    return error;
  if (Error error = command.parseElementType(type).moveInto(element))
    return error;
  if (Error error = banks.get().moveInto(model))
    return error;
  constexpr uint64_t kMaxElements = 1 << 18;
  uint64_t elements = 1;
  for (int64_t size : shape)
    elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  int64_t bytes = getElementBytes(element);
  if (elements > kMaxElements || bytes > kMaxAccessBytes ||
      !llvm::isPowerOf2_64(bytes))
    return fail(
        "a tile here has at most {0} elements of 1, 2, 4, 8 or 16 bytes",
        kMaxElements);
  if (Error error = parseNotation(text, shape, bytes).moveInto(encoding))
    return error;

  Picture picture{llvm::formatv("{0:$[x]} {1}, {2}",
                                llvm::iterator_range(shape), element,
                                toString(encoding)),
                  llvm::cantFail(Layout::get(shape, encoding)), bytes, model};
  if (!access.empty())
    if (Error error =
            parseAccess(access, accessBytes, shape, bytes, picture.layout)
                .moveInto(picture.access))
      return error;
  std::vector<Spelling> spellings = spellEncoding(encoding, shape, bytes);
  spellings.push_back({"c", getCExpression(picture.layout)});
  if (!svg.empty()) {
    std::string image;
    llvm::raw_string_ostream os(image);
    picture.printSvg(os);
    if (Error error = writeFiles({{svg, {image}}}); error || svg == "-")
      return error;
  }
  if (!notation.empty())
    return printOne(spellings, notation);

  std::string report;
  llvm::raw_string_ostream os(report);
  os.enable_colors(llvm::sys::Process::StandardOutIsDisplayed() &&
                   llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty());
  for (const Spelling &spelling : spellings)
    os << llvm::left_justify(spelling.notation, 21)
       << spelling.text.value_or("no exact equivalent") << '\n';
  if (svg.empty())
    picture.printText(os);
  return writeFiles({{"-", {report}}});
}

} // namespace mlir::swz
