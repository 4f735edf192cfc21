//===- Picture.h - Layouts as grids -----------------------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_PICTURE_H
#define SWZ_LIB_LAYOUT_PICTURE_H

#include "swz/Layout/BankModel.h"
#include "swz/Layout/Layout.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::swz {

/// Two grids for a static layout: which element each place in memory holds,
/// and which bank holds each element. Both are coloured by bank.
struct Picture {
  std::string title;
  Layout layout;
  int64_t elementBytes;
  BankModel model;
  /// One warp's access to mark on both grids, in logical bytes.
  std::optional<WarpRequest> access;

  /// What `access` costs.
  RequestCost getAccessCost() const;

  /// Uses colour if `os` has it enabled.
  void printText(llvm::raw_ostream &os) const;
  void printSvg(llvm::raw_ostream &os) const;
};

/// "32-way conflict: lanes 0-31 in bank 0", or "no conflict".
std::string describeConflict(const RequestCost &cost);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_PICTURE_H
