//===- Slice.h - The part of a kernel that addresses depend on --*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_SLICE_H
#define SWZ_LIB_CONFLICTS_IMPORT_SLICE_H

#include "Conflicts/Import/FlatKernel.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::swz::ptx {

/// Facts about registers that hold wherever they are used. Most of a kernel
/// computes data, and need not be lifted.
class Slice {
public:
  Slice(const File &file, const FlatKernel &kernel);

  /// Whether `step` may make an access to shared memory that the report counts.
  bool isSite(const Step &step) const;
  /// Whether the site `step` may reach another block of the cluster.
  bool mayBeRemote(const Step &step) const;
  bool hasSites() const { return anySite; }

  /// The registers that lifting `step` reads, if a result of it is needed or it
  /// is a site.
  SmallVector<unsigned, 4> getReads(const Step &step) const;
  bool isLive(const Step &step) const;

  /// The value of `operand` of `step`, if it is a number or a register that is
  /// only ever set to one.
  std::optional<int64_t> getConstant(const Step &step,
                                     const Operand &operand) const;

  /// Whether `step` computes a float from values that may all be known.
  bool computesKnownFloat(const Step &step) const;

  /// Whether `step` is a load that may get what `localTable` has stored.
  bool readsLocalTable(const Step &step) const;

  /// The kernel's stores to local memory, if they are few and run only once.
  SmallVector<const Step *, 0> localTable;
  /// The steps that read or write each register.
  std::vector<SmallVector<unsigned, 1>> readers, writers;
  /// The registers that an address or a branch depends on.
  llvm::BitVector needed;
  /// The registers whose value depends on the path: those with several writers,
  /// and those that keep their value in an iteration that skips their writer.
  llvm::BitVector reassigned;
  /// The registers that may hold loaded data, or a value computed from it.
  llvm::BitVector data;
  /// The registers that may hold a generic address in shared memory.
  llvm::BitVector shared;
  /// The registers that are added up to form an address outside shared memory.
  llvm::BitVector pointers;

private:
  void spread(llvm::BitVector &set, function_ref<bool(const Step &)> isSource,
              function_ref<bool(const Step &)> passes);
  void gather(llvm::BitVector &set, SmallVector<unsigned> pending,
              function_ref<SmallVector<unsigned, 4>(const Step &)> getSources);
  void findShared();
  void findLocalTable();
  void findReassigned();

  const File &file;
  const FlatKernel &kernel;
  /// The steps that each register guards.
  std::vector<SmallVector<unsigned, 1>> guarded;
  /// The registers that may hold a generic address in local memory.
  llvm::BitVector local;
  /// The registers that may hold an argument of the kernel, if only on a path
  /// such as the second of `pointer ? *pointer : scale`.
  llvm::BitVector arguments;
  bool anySite = false, mapsAddresses = false;
};

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_SLICE_H
