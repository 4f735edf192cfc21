//===- Syntax.h - The grammar of encodings ----------------------*- C++ -*-===//
//
// Encodings arrive in MLIR files, through MLIR's lexer, and as plain text from
// users of `parseLayout`. Both go through this one grammar, each with `Tokens`
// of its own.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_LAYOUT_SYNTAX_H
#define SWZ_LIB_LAYOUT_SYNTAX_H

#include "swz/Layout/Encoding.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::swz {

/// A source of tokens. The first problem is kept and nothing is read after it,
/// so a grammar can run straight through and look for a problem at its end.
class Tokens {
public:
  struct Problem {
    const char *location;
    std::string message;
  };

  virtual ~Tokens() = default;

  /// Where the next token starts.
  virtual const char *getLocation() = 0;

  /// Consumes `token`, a word or a mark, if it comes next.
  bool accept(llvm::StringRef token) { return !problem && readToken(token); }
  void expect(llvm::StringRef token);
  /// Empty if no name comes next.
  llvm::StringRef takeName() { return problem ? "" : readName(); }
  /// `what` names the number in an error.
  int64_t takeInteger(llvm::StringRef what);

  /// Records a problem at `location`, or else at the next token.
  void reject(const llvm::Twine &message, const char *location = nullptr);
  const std::optional<Problem> &getProblem() const { return problem; }

private:
  virtual bool readToken(llvm::StringRef token) = 0;
  virtual llvm::StringRef readName() = 0;
  virtual std::optional<int64_t> readInteger() = 0;

  std::optional<Problem> problem;
};

using Numbers = llvm::SmallVector<int64_t, 4>;

/// `<{key = value, ...}>`, in any order and with or without the braces.
class Fields {
public:
  /// A `Table` is a list of equally long lists, and is flattened.
  enum class Kind { Integer, Flag, List, Table };
  struct Key {
    llvm::StringRef name;
    Kind kind;
    bool isRequired = false;
  };

  /// The keys `afterBraces` come as in `<{...}, key = value>`.
  Fields(Tokens &tokens, llvm::ArrayRef<Key> keys,
         llvm::ArrayRef<Key> afterBraces = {});

  /// Only `{key = value, ...}`.
  static Fields inBraces(Tokens &tokens, llvm::ArrayRef<Key> keys);

  /// A field that is absent is 0, false or empty.
  int64_t get(llvm::StringRef key) const;
  Numbers getList(llvm::StringRef key) const { return values.lookup(key); }
  size_t getRowLength(llvm::StringRef key) const {
    return rowLengths.lookup(key);
  }

private:
  Fields() = default;
  void parseEntries(Tokens &tokens, llvm::ArrayRef<Key> keys);
  Numbers parseTable(Tokens &tokens, llvm::StringRef key);

  llvm::StringMap<Numbers> values;
  llvm::StringMap<size_t> rowLengths;
};

/// The keys of `#swz.shared`, and what their values say.
llvm::ArrayRef<Fields::Key> getSharedKeys();
SharedParams getSharedParams(const Fields &fields);

/// `<B, M, S>`, or `<B, M>` for S = B.
XorMap parseCuteArguments(Tokens &tokens);

/// `[32:+4, 1024:+8]`.
llvm::SmallVector<Gap> parseGaps(Tokens &tokens);

/// What follows `#swz.shared`, and what follows `#swz.xor`.
SharedParams parseSharedBody(Tokens &tokens);
XorMap parseXorBody(Tokens &tokens);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_SYNTAX_H
