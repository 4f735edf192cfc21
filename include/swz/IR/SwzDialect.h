//===- SwzDialect.h - The swz dialect and its encodings ---------*- C++ -*-===//

#ifndef SWZ_IR_SWZDIALECT_H
#define SWZ_IR_SWZDIALECT_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Operation.h"
#include "swz/Layout/Layout.h"

#include "swz/IR/SwzAttrInterfaces.h.inc"
#include "swz/IR/SwzDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "swz/IR/SwzAttrs.h.inc"

namespace mlir::swz {

/// The attribute for `encoding`. The dialect must be loaded.
MemRefLayoutAttrInterface getEncodingAttr(MLIRContext *context,
                                          const Encoding &encoding);

/// The attribute for `layout` with its gaps, or null if it has neither those
/// nor an encoding.
MemRefLayoutAttrInterface getLayoutAttr(MLIRContext *context,
                                        const Layout &layout);

/// What `attr` encodes, if it is a `#swz.shared` or a `#swz.xor`.
std::optional<Encoding> getEncoding(Attribute attr);

/// Whether `type` is a memref with an encoding.
bool hasEncoding(Type type);

/// The canonical layout of `type`: the identity if it has no encoding, and an
/// error if the encoding does not fit its shape.
llvm::Expected<Layout> getLayout(MemRefType type);

/// The distance in bytes between elements of type `element`, or 0 if unknown.
int64_t getElementBytes(Type element);

} // namespace mlir::swz

#endif // SWZ_IR_SWZDIALECT_H
