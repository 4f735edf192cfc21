//===- SourceText.h - The tokens and constants of source files --*- C++ -*-===//
//
// PTX knows an array only by its bytes. Its element type and its rows are in
// the source, which the line information names. swz reads that as tokens, with
// no preprocessor and no scopes. So what it finds is a guess, which the caller
// checks against the PTX.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_SOURCETEXT_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_SOURCETEXT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <deque>
#include <vector>

namespace mlir::swz {

struct TokenizedFile;

struct SourceToken {
  StringRef text;
  const TokenizedFile *file;
  unsigned line, column;
  /// Whether it is the first of a line that does not continue another.
  bool startsLine;

  bool operator==(StringRef other) const { return text == other; }
  bool operator!=(StringRef other) const { return text != other; }
  bool isName() const;
};

using SourceTokens = ArrayRef<SourceToken>;

struct TokenizedFile {
  std::string path;
  std::unique_ptr<llvm::MemoryBuffer> buffer;
  bool isPython;
  /// Without comments. There are `kMargin` empty tokens at each end, so that a
  /// real one always has neighbours.
  std::vector<SourceToken> tokens;

  static constexpr size_t kMargin = 4;
  SourceTokens getTokens() const {
    return SourceTokens(tokens).drop_front(kMargin).drop_back(kMargin);
  }
};

/// The tokens between the bracket `open` and the one that closes it.
SourceTokens getEnclosed(const SourceToken &open);

/// Splits `tokens` at each `separator` that is in no brackets.
SmallVector<SourceTokens> splitTokens(SourceTokens tokens, StringRef separator);

/// The source text from the first of `tokens` to the last.
StringRef getSourceText(SourceTokens tokens);

/// Source files, and the headers that they include by a relative path.
class SourceTexts {
public:
  /// Null if `path` is not a readable file of a source file's size.
  const TokenizedFile *read(StringRef path);
  const std::deque<TokenizedFile> &getFiles() const { return files; }

  struct Definition {
    const SourceToken *name;
    SourceTokens value;
  };

  /// The macro or the constant that `use` names: the nearest before it, or else
  /// any.
  std::optional<Definition> findDefinition(const SourceToken &use) const;

  /// The value of an integer expression of constants.
  std::optional<int64_t> evaluate(SourceTokens tokens, int depth = 0) const;

  /// The text of names that have no definition, or that override it, such as
  /// the parameters of a template.
  llvm::StringMap<std::string> bindings;

private:
  std::deque<TokenizedFile> files;
  llvm::StringMap<const TokenizedFile *> byPath;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_SOURCETEXT_H
