//===- Lexer.cpp - The tokens of PTX --------------------------------------===//

#include "Conflicts/Import/Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

namespace mlir::swz::ptx {

char SyntaxError::ID;

/// The text between these is source code in another language.
static constexpr StringLiteral kSourceBegin = ".source_begin",
                               kSourceEnd = ".source_end";

static bool isInWord(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

void Lexer::skipSpace() {
  comment = {};
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
      comment = comment.empty() ? rest.take_front(length) : comment;
    } else if (rest.starts_with(kSourceBegin)) {
      length = rest.find(kSourceEnd);
      if (length == StringRef::npos)
        return;
      length += kSourceEnd.size();
    } else if (rest.starts_with("/*")) {
      length = rest.find("*/", 2);
      if (length == StringRef::npos)
        return;
      length += 2;
    } else if (!llvm::isSpace(rest.front()) && rest != StringRef("", 1)) {
      // NVRTC's PTX ends in a NUL, which people save with it.
      return;
    }
    for (const char &c : rest.take_front(length))
      if (c == '\n') {
        ++line;
        lineStart = &c + 1;
      }
    rest = rest.drop_front(length);
  }
}

void Lexer::advance() {
  skipSpace();
  location = {line, static_cast<unsigned>(rest.data() - lineStart + 1)};
  size_t length = rest.empty() ? 0 : 1;
  kind = rest.empty() ? Kind::End : Kind::Mark;
  if (rest.starts_with("/*"))
    return reject("this comment does not end");
  if (rest.starts_with(kSourceBegin))
    return reject("this source text has no " + kSourceEnd);
  if (rest.starts_with("\"")) {
    kind = Kind::String;
    while (length < rest.size() && rest[length] != '"' && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    if (length >= rest.size() || rest[length] != '"')
      return reject("this string does not end");
    ++length;
  } else if (!rest.empty() && isInWord(rest.front())) {
    kind = llvm::isDigit(rest.front()) ? Kind::Number : Kind::Word;
    // A modifier can have parts, as in `shared::cta`, and a float an exponent.
    while (length < rest.size()) {
      bool isExponent = kind == Kind::Number &&
                        rest.take_front(length).ends_with_insensitive("e") &&
                        (rest[length] == '+' || rest[length] == '-') &&
                        rest.take_front(length).contains('.');
      if (isInWord(rest[length]) || isExponent)
        ++length;
      else if (rest.substr(length, 2) == "::")
        length += 2;
      else
        break;
    }
  } else if (!rest.empty() && !llvm::isPunct(rest.front())) {
    return reject("PTX cannot have the byte 0x" +
                  llvm::toHex(rest.take_front()) + " outside a comment");
  } else if (llvm::is_contained(
                 {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"},
                 rest.take_front(2))) {
    length = 2;
  }
  token = rest.take_front(length);
  rest = rest.drop_front(length);
}

StringRef Lexer::take() {
  StringRef taken = token;
  if (!atEnd())
    advance();
  return taken;
}

bool Lexer::accept(StringRef text) {
  if (token != text)
    return false;
  advance();
  return true;
}

void Lexer::expect(StringRef text) {
  if (!accept(text))
    expected("'" + text + "'");
}

StringRef Lexer::takeWord(StringRef what) {
  if (kind != Kind::Word)
    expected(what);
  return take();
}

int64_t Lexer::takeNumber(StringRef what) {
  StringRef digits = token;
  uint64_t number = 0;
  double real = 0;
  bool isValid = kind == Kind::Number;
  if (digits.consume_front_insensitive("0f") ||
      digits.consume_front_insensitive("0d"))
    isValid &= !digits.getAsInteger(16, number);
  else if (digits.rtrim('U').getAsInteger(0, number))
    isValid &= digits.contains('.') && !digits.getAsDouble(real);
  if (!isValid)
    expected(what);
  take();
  return static_cast<int64_t>(number);
}

int64_t Lexer::takeCount(StringRef what, int64_t most) {
  TextLocation start = location;
  int64_t count = takeNumber(what);
  if (count >= 0 && count <= most)
    return count;
  reject(what + " must be at most " + Twine(most), start);
  return 0;
}

void Lexer::reject(const Twine &message, std::optional<TextLocation> where) {
  if (!problem)
    problem = {where.value_or(location), message.str()};
  kind = Kind::End;
  token = {};
  rest = rest.take_back(0);
}

void Lexer::expected(const Twine &what) {
  constexpr size_t kQuotedLength = 32;
  reject("expected " + what + ", but found " +
         (atEnd() ? "the end of the file"
                  : "'" + token.take_front(kQuotedLength).str() + "'"));
}

llvm::Error Lexer::takeError() {
  if (!problem)
    return llvm::Error::success();
  return llvm::make_error<SyntaxError>(problem->first, problem->second);
}

} // namespace mlir::swz::ptx
