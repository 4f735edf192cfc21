//===- Picture.h - Layouts as grids -----------------------------*- C++ -*-===//

#ifndef SWZ_NOTATION_PICTURE_H
#define SWZ_NOTATION_PICTURE_H

#include "swz/Layout/BankModel.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// `Html` is a page on which the reader chooses the access.
enum class PictureFormat { Text, ColouredText, Svg, Html };

struct PictureOptions {
  PictureFormat format = PictureFormat::Text;
  /// The heading of an SVG or a page.
  std::string title;
  BankModel model;
  /// One warp's access to mark on both grids, in logical bytes.
  std::optional<WarpRequest> access;
};

/// What `access`, in logical bytes, costs under `layout`. It is an error if the
/// layout would split it. The shape is limited as for `drawLayout`.
llvm::Expected<RequestCost> getAccessCost(const Layout &layout,
                                          int64_t elementBits,
                                          const WarpRequest &access,
                                          const BankModel &model = {});

/// Two grids, coloured by bank: which element each physical offset holds, and
/// which bank holds each element. The shape must be static, with at most 2^18
/// elements.
llvm::Expected<std::string> drawLayout(const Layout &layout,
                                       int64_t elementBits,
                                       const PictureOptions &options = {});

} // namespace mlir::swz

#endif // SWZ_NOTATION_PICTURE_H
