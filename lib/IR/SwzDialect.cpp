//===- SwzDialect.cpp - The swz dialect -----------------------------------===//

#include "swz/IR/SwzDialect.h"

#include "IR/UpstreamHooks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "swz/IR/SwzInterfaces.h"
#include "swz/IR/SwzOps.h"

using namespace mlir;
using namespace mlir::swz;

#include "swz/IR/SwzDialect.cpp.inc"
#include "swz/IR/SwzInterfaces.cpp.inc"

namespace {

/// Prints an encoding once, at the top of the file.
struct EncodingAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<EncodingAttrInterface>(attr))
      return AliasResult::NoAlias;
    os << (isa<PaddedAttr>(attr) ? "padded" : "swizzle");
    return AliasResult::FinalAlias;
  }
};

struct InlineEverything : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::isLegalToInline;

  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
};

} // namespace

void SwzDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "swz/IR/SwzOps.cpp.inc"
      >();
  addInterfaces<EncodingAliases, InlineEverything>();
  addConversionHook(*this);
  addBufferizationHook(*this);
  addEncodingGuard(*this);
}
