//===- Syntax.h - A PTX file, parsed ----------------------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_SYNTAX_H
#define SWZ_LIB_CONFLICTS_IMPORT_SYNTAX_H

#include "Conflicts/Import/Opcode.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <map>
#include <vector>

namespace mlir::swz::ptx {

/// A source location in the PTX text.
struct TextLocation {
  unsigned line = 0, column = 0;
};

struct Operand {
  enum class Kind : uint8_t {
    /// `number` is an index into `Function::registerBits`.
    Register,
    /// `number` is an index into `File::variables`.
    Variable,
    /// `value` has the bits of an integer or a float. `number` is the float's
    /// width, or 0.
    Constant,
    /// A special register, a function, a label, `_`, or a constant that swz
    /// does not compute.
    Name,
    /// `{a, b}`, `(a, b)` or `a|b`.
    List,
    /// `[a + 4]`, whose `parts` start with `a + 4`.
    Address
  };

  Kind kind = Kind::Name;
  /// A predicate after `!`.
  bool isNegated = false;
  unsigned number = 0;
  /// For a register or a variable, what is added to it.
  int64_t value = 0;
  StringRef name;
  std::vector<Operand> parts;

  /// The parts of a list, or else the operand itself.
  ArrayRef<Operand> getElements() const {
    return kind == Kind::List ? ArrayRef(parts) : ArrayRef(*this);
  }
};

/// What a `.loc` says.
struct SourceLine {
  int64_t file;
  unsigned line, column;
  /// An index into `File::lines`, or 0.
  unsigned inlinedAt = 0;
  /// For a file that has no number.
  StringRef fileName;
  /// If the callers are not known: the lines that this one may be. `inlinedAt`
  /// then has the frames that all of those share.
  std::vector<unsigned> candidates;
};

struct Instruction {
  const Opcode *opcode;
  TextLocation location;
  /// An index into `File::lines`, or 0.
  unsigned source = 0;
  /// The predicate after `@`.
  std::optional<unsigned> guard;
  bool isGuardNegated = false;
  std::vector<Operand> operands;
  /// For a jump, the numbers of the instructions that it can go to.
  std::vector<unsigned> targets;
};

struct Variable {
  StringRef name;
  Space space;
  int64_t bytes = 0, alignment = 1;
  bool isInFunction = false, isArray = false, isPointer = false;
  /// Whether other modules can name it.
  bool isVisible = false;
  /// The distance between `a[0]` and `a[1]`.
  int64_t elementBytes = 0;
};

struct Function {
  StringRef name;
  TextLocation location;
  bool isKernel = false, hasBody = false;
  /// Whether all of its parameters and results are in the parameter space.
  bool usesParameterSpace = true;
  /// Indices into `File::variables`.
  SmallVector<unsigned> parameters, results;
  /// From `.reqntid`, `.maxntid` and `.reqnctapercluster`.
  SmallVector<int64_t, 3> requiredBlock, largestBlock, cluster;
  /// From `.minnctapersm`, or 0.
  int64_t leastBlocks = 0;
  std::vector<unsigned> registerBits;
  std::vector<Instruction> body;
};

/// A parsed PTX file. Its strings point into the file's text.
struct File {
  StringRef name;
  /// From `.target`: 90 for `sm_90a`, and whether `ptxas` is not to optimize.
  unsigned architecture = 0;
  bool isDebug = false;
  std::vector<Function> functions;
  /// For each name, the function with a body if there is one.
  llvm::StringMap<size_t> functionNumbers;
  std::vector<Variable> variables;
  /// The first is unused.
  std::vector<SourceLine> lines = {{}};
  std::map<int64_t, std::string> sourceFiles;
  llvm::StringMap<std::optional<Opcode>> opcodes;

  ArchRules getRules() const {
    return architecture ? ArchRules{static_cast<int>(architecture)}
                        : ArchRules();
  }
};

struct SyntaxError : llvm::ErrorInfo<SyntaxError> {
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM asks for this name.
  static char ID;

  SyntaxError(TextLocation location, std::string text)
      : location(location), text(std::move(text)) {}

  void log(raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  TextLocation location;
  std::string text;
};

llvm::Expected<File> parse(StringRef text, StringRef name);

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_SYNTAX_H
