//===- SwzAttrs.cpp - Encodings -------------------------------------------===//

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "swz/IR/SwzDialect.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::swz;

#define GET_ATTRDEF_CLASSES
#include "swz/IR/SwzAttrs.cpp.inc"

using ErrorEmitter = function_ref<InFlightDiagnostic()>;

void SwzDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "swz/IR/SwzAttrs.cpp.inc"
      >();
}

MemRefLayoutAttrInterface swz::getEncodingAttr(MLIRContext *context,
                                               const Encoding &encoding) {
  if (const auto *params = std::get_if<SharedParams>(&encoding))
    return SharedAttr::get(context, params->vec, params->perPhase,
                           params->maxPhase, params->order,
                           params->hasLeadingOffset);
  return XorAttr::get(context, std::get<XorMap>(encoding).getBases());
}

std::optional<Encoding> swz::getEncoding(Attribute attr) {
  if (auto shared = dyn_cast_if_present<SharedAttr>(attr))
    return shared.getEncoding();
  if (auto map = dyn_cast_if_present<XorAttr>(attr))
    return map.getEncoding();
  return std::nullopt;
}

bool swz::hasEncoding(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && isa<SharedAttr, XorAttr>(memref.getLayout());
}

llvm::Expected<Layout> swz::getLayout(MemRefType type) {
  if (auto map = dyn_cast<XorAttr>(type.getLayout()))
    if (llvm::Error error = XorMap::get(map.getBases()).takeError())
      return error;
  if (std::optional<Encoding> encoding = getEncoding(type.getLayout()))
    return Layout::get(type.getShape(), *encoding);
  return Layout::getIdentity(type.getShape());
}

//===----------------------------------------------------------------------===//
// What both encodings tell upstream code
//===----------------------------------------------------------------------===//

static LogicalResult report(llvm::Error error, ErrorEmitter emitError) {
  if (!error)
    return success();
  return emitError() << llvm::toString(std::move(error));
}

/// The interface demands an affine map, but XOR is not affine. Upstream passes
/// that fold a layout into the indices, such as `normalize-memrefs`, would drop
/// the encoding if they understood the map, so it is one that they give up on.
static AffineMap getOpaqueMap(MLIRContext *context, unsigned rank) {
  AffineExpr index = getAffineDimExpr(0, context);
  return AffineMap::get(std::max(rank, 1U), 0, {index * index, index * index},
                        context);
}

/// Encodings report the logical, row-major strides. Views then have the types
/// that they would have without the encoding.
static LogicalResult getLogicalStrides(ArrayRef<int64_t> shape,
                                       SmallVectorImpl<int64_t> &strides,
                                       int64_t &offset) {
  offset = 0;
  strides.assign(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    if (ShapedType::isDynamic(shape[dim - 1]) ||
        ShapedType::isDynamic(strides[dim - 1]) ||
        llvm::MulOverflow(strides[dim - 1], shape[dim - 1], strides[dim - 2]))
      strides[dim - 2] = ShapedType::kDynamic;
  return success();
}

/// Prints what follows the mnemonic.
static void printBody(AsmPrinter &printer, const Encoding &encoding) {
  std::string text = toString(encoding);
  printer << StringRef(text).substr(text.find('<'));
}

static ParseResult parseValue(AsmParser &parser, StringRef key,
                              int64_t &value) {
  SMLoc loc = parser.getCurrentLocation();
  APInt parsed;
  // MLIR's integer parser also takes `true` and `false`.
  bool isBool = succeeded(parser.parseOptionalKeyword("true")) ||
                succeeded(parser.parseOptionalKeyword("false"));
  OptionalParseResult result =
      isBool ? std::nullopt : parser.parseOptionalInteger(parsed);
  if (!result.has_value() || failed(*result) || !parsed.isSignedIntN(64))
    return parser.emitError(loc) << "expected a 64-bit integer for " << key;
  value = parsed.getSExtValue();
  return success();
}

static ParseResult parseValues(AsmParser &parser, StringRef key,
                               SmallVectorImpl<int64_t> &values) {
  return parser.parseCommaSeparatedList(
      AsmParser::Delimiter::Square,
      [&] { return parseValue(parser, key, values.emplace_back()); },
      (" in " + key).str());
}

//===----------------------------------------------------------------------===//
// SharedAttr
//===----------------------------------------------------------------------===//

SharedParams SharedAttr::getEncoding() const {
  return {getVec(), getPerPhase(), getMaxPhase(),
          llvm::to_vector<4>(getOrder()), getHasLeadingOffset()};
}

LogicalResult SharedAttr::verify(ErrorEmitter emitError, int64_t vec,
                                 int64_t perPhase, int64_t maxPhase,
                                 ArrayRef<int64_t> order, bool) {
  return report(
      SharedParams{vec, perPhase, maxPhase, llvm::to_vector<4>(order)}.verify(),
      emitError);
}

Attribute SharedAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  SharedParams params;
  llvm::StringSet<> seen;
  auto parseField = [&]() -> ParseResult {
    SMLoc loc = parser.getCurrentLocation();
    StringRef key;
    if (parser.parseOptionalKeyword(&key))
      return parser.emitError(loc, "expected vec, perPhase, maxPhase, order or "
                                   "hasLeadingOffset");
    if (!seen.insert(key).second)
      return parser.emitError(loc) << key << " is given twice";
    if (parser.parseEqual())
      return failure();
    if (key == "vec")
      return parseValue(parser, key, params.vec);
    if (key == "perPhase")
      return parseValue(parser, key, params.perPhase);
    if (key == "maxPhase")
      return parseValue(parser, key, params.maxPhase);
    if (key == "order")
      return parseValues(parser, key, params.order);
    if (key != "hasLeadingOffset")
      return parser.emitError(loc)
             << "unknown key '" << key
             << "'; the keys are vec, perPhase, maxPhase, order and "
                "hasLeadingOffset";
    params.hasLeadingOffset = succeeded(parser.parseOptionalKeyword("true"));
    if (params.hasLeadingOffset ||
        succeeded(parser.parseOptionalKeyword("false")))
      return success();
    return parser.emitError(loc, "hasLeadingOffset must be true or false");
  };

  if (parser.parseLess())
    return {};
  bool braces = succeeded(parser.parseOptionalLBrace());
  if (parser.parseCommaSeparatedList(parseField) ||
      (braces && parser.parseRBrace()) || parser.parseGreater())
    return {};
  for (StringRef key : {"vec", "perPhase", "maxPhase", "order"})
    if (!seen.contains(key)) {
      parser.emitError(start) << "the encoding is missing " << key;
      return {};
    }
  if (failed(report(params.verify(), [&] { return parser.emitError(start); })))
    return {};
  return getEncodingAttr(parser.getContext(), params);
}

void SharedAttr::print(AsmPrinter &printer) const {
  printBody(printer, getEncoding());
}

AffineMap SharedAttr::getAffineMap() const {
  return getOpaqueMap(getContext(), getOrder().size());
}

bool SharedAttr::isIdentity() const { return false; }

LogicalResult SharedAttr::verifyLayout(ArrayRef<int64_t> shape,
                                       ErrorEmitter emitError) const {
  return report(Layout::get(shape, getEncoding()).takeError(), emitError);
}

LogicalResult SharedAttr::getStridesAndOffset(ArrayRef<int64_t> shape,
                                              SmallVectorImpl<int64_t> &strides,
                                              int64_t &offset) const {
  return getLogicalStrides(shape, strides, offset);
}

//===----------------------------------------------------------------------===//
// XorAttr
//===----------------------------------------------------------------------===//

XorMap XorAttr::getEncoding() const {
  return llvm::cantFail(XorMap::get(getBases()));
}

LogicalResult XorAttr::verify(ErrorEmitter emitError, ArrayRef<int64_t> bases) {
  return report(XorMap::get(bases).takeError(), emitError);
}

Attribute XorAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  if (parser.parseLess())
    return {};
  CuteSwizzle swizzle;
  SmallVector<int64_t> bases;
  bool isCute = succeeded(parser.parseOptionalKeyword("Swizzle"));
  if (isCute) {
    if (parser.parseLess() || parseValue(parser, "B", swizzle.bits) ||
        parser.parseComma() || parseValue(parser, "M", swizzle.base) ||
        parser.parseComma() || parseValue(parser, "S", swizzle.shift) ||
        parser.parseGreater())
      return {};
  } else if (parser.parseKeyword("bases", " or 'Swizzle<B, M, S>'") ||
             parser.parseEqual() || parseValues(parser, "bases", bases)) {
    return {};
  }
  if (parser.parseGreater())
    return {};
  llvm::Expected<XorMap> map =
      isCute ? XorMap::get(swizzle) : XorMap::get(bases);
  if (failed(report(map.takeError(), [&] { return parser.emitError(start); })))
    return {};
  return getEncodingAttr(parser.getContext(), *map);
}

void XorAttr::print(AsmPrinter &printer) const {
  printBody(printer, getEncoding());
}

AffineMap XorAttr::getAffineMap() const {
  return getOpaqueMap(getContext(), 1);
}

bool XorAttr::isIdentity() const { return false; }

LogicalResult XorAttr::verifyLayout(ArrayRef<int64_t> shape,
                                    ErrorEmitter emitError) const {
  return report(Layout::get(shape, getEncoding()).takeError(), emitError);
}

LogicalResult XorAttr::getStridesAndOffset(ArrayRef<int64_t> shape,
                                           SmallVectorImpl<int64_t> &strides,
                                           int64_t &offset) const {
  return getLogicalStrides(shape, strides, offset);
}
