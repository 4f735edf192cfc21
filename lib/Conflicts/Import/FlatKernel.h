//===- FlatKernel.h - A kernel with its calls inlined -----------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_FLATKERNEL_H
#define SWZ_LIB_CONFLICTS_IMPORT_FLATKERNEL_H

#include "Conflicts/Import/Syntax.h"

#include <deque>

namespace mlir::swz::ptx {

/// The bytes of a call's parameter that one register stands for.
inline constexpr int64_t kWordBytes = 4;

/// One call of a function, with registers of its own.
struct Frame {
  const Function *function;
  unsigned firstRegister;
  /// The frame and the instruction that made the call, or null.
  const Frame *caller = nullptr;
  const Instruction *call = nullptr;
  /// For each variable in the parameter space, the storage that it names. A
  /// callee's parameters name its caller's.
  DenseMap<unsigned, unsigned> storage{};
  /// The registers that hold the address of such a variable.
  DenseMap<unsigned, unsigned> aliases{};
};

/// An instruction in a frame. Registers are numbered across all frames.
struct Step {
  const Instruction *instruction;
  const Frame *frame;
  /// A call that is followed is a `Fence`, and a return from one a `Jump`.
  Role role;
  std::optional<unsigned> guard;
  bool isGuardNegated = false;
  /// For an access to the parameter space: the variable and the byte offset,
  /// and for a call's parameter the registers of the words that it touches.
  struct Parameter {
    unsigned variable;
    int64_t offset;
    bool isOfKernel;
    SmallVector<unsigned, 2> words;
  };
  std::unique_ptr<Parameter> parameter;
  /// The registers that it writes and reads, not counting the guard.
  SmallVector<unsigned, 2> results, inputs;
  /// For a jump: the indices in `FlatKernel::steps` that it can go to.
  SmallVector<unsigned, 1> targets;

  /// For a load: whether its value is used only under a condition.
  bool maySink = false;
  /// For a `wgmma.commit_group`: whether its block has no wgmma for it.
  bool commitsNothing = false;
  /// For the low and the high 32 bits: a bit for each of the first 32 results
  /// in which nothing uses them.
  std::array<uint32_t, 2> unusedHalves{};

  const Opcode &getOpcode() const { return *instruction->opcode; }
  /// The first operand in brackets, or null.
  const Operand *getAddress() const;
};

struct BasicBlock {
  unsigned begin, end;
  /// Indices in `FlatKernel::blocks`. The last successor of a guarded jump is
  /// where it goes if it is not taken.
  SmallVector<unsigned, 2> successors, predecessors;
};

struct FlatKernel {
  std::deque<Frame> frames;
  std::vector<unsigned> registerBits;
  std::vector<Step> steps;
  /// The reachable blocks, in reverse post-order.
  std::vector<BasicBlock> blocks;
};

/// The type and the number of the values that a load or a store moves.
std::pair<ScalarType, int64_t> getMoved(const Opcode &opcode);

/// Finds which parts of each result are used. A step that is not needed for any
/// becomes `Dead`.
void findDeadCode(FlatKernel &kernel);

/// Marks the loads that `ptxas` may sink, and moves those that it will.
void sinkLoads(FlatKernel &kernel);

llvm::Expected<FlatKernel> flatten(const File &file, const Function &kernel);

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_FLATKERNEL_H
