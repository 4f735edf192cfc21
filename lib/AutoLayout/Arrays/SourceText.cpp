//===- SourceText.cpp - The tokens and constants of source files ----------===//

#include "AutoLayout/Arrays/SourceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::swz {

static bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_';
}

bool SourceToken::isName() const {
  return !text.empty() && isWordLetter(text[0]) && !llvm::isDigit(text[0]);
}

/// The length of the token or the comment that `text` starts with.
static size_t measureToken(StringRef text, bool isPython) {
  auto until = [&](StringRef end, size_t from) {
    return std::min(text.find(end, from), text.size());
  };
  if (text.starts_with(isPython ? "#" : "//"))
    return until("\n", 0);
  if (!isPython && text.starts_with("/*"))
    return until("*/", 2) + 2;
  if (isPython && text.starts_with(R"(""")"))
    return until(R"(""")", 3) + 3;
  if (text[0] == '"' || text[0] == '\'') {
    size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    return end < text.size() && text[end] == text[0] ? end + 1 : 1;
  }
  if (isWordLetter(text[0]))
    return text.take_while(isWordLetter).size();
  return llvm::is_contained({"<<", ">>", "==", "!=", "<=", ">=", "&&", "//"},
                            text.take_front(2))
             ? 2
             : 1;
}

static void tokenize(TokenizedFile &file) {
  SourceToken margin{"", &file, 0, 0, true}, next{"", &file, 1, 1, true};
  file.tokens.assign(TokenizedFile::kMargin, margin);
  bool isContinued = false;
  for (StringRef rest = file.buffer->getBuffer(); !rest.empty();
       rest = rest.drop_front(next.text.size())) {
    next.text = rest.take_front(measureToken(rest, file.isPython));
    bool isComment = file.isPython
                         ? rest.starts_with("#")
                         : rest.starts_with("//") || rest.starts_with("/*");
    if (next == "\n") {
      next.startsLine |= !std::exchange(isContinued, false);
    } else if (next == "\\") {
      isContinued = true;
    } else if (!isComment && !llvm::isSpace(rest[0])) {
      file.tokens.push_back(next);
      next.startsLine = false;
    }
    size_t last = next.text.rfind('\n');
    next.line += next.text.count('\n');
    next.column = last == StringRef::npos ? next.column + next.text.size()
                                          : next.text.size() - last;
  }
  file.tokens.insert(file.tokens.end(), TokenizedFile::kMargin, margin);
}

/// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
static int getNesting(const SourceToken &token) {
  return llvm::is_contained({"(", "[", "{"}, token.text) -
         llvm::is_contained({")", "]", "}"}, token.text);
}

/// The tokens from `first` to one that `isEnd` and is in no brackets of theirs,
/// or to a bracket that closes around them.
static SourceTokens takeUntil(const SourceToken *first,
                              function_ref<bool(const SourceToken &)> isEnd) {
  const SourceToken *end = first;
  for (int depth = 0; !end->text.empty() && (depth || !isEnd(*end)); ++end) {
    depth += getNesting(*end);
    if (depth < 0)
      break;
  }
  return {first, end};
}

SourceTokens getEnclosed(const SourceToken &open) {
  return takeUntil(&open + 1, [](const SourceToken &) { return false; });
}

SmallVector<SourceTokens> splitTokens(SourceTokens tokens,
                                      StringRef separator) {
  SmallVector<SourceTokens> parts;
  const SourceToken *start = tokens.begin();
  int depth = 0;
  for (const SourceToken &token : tokens) {
    depth += getNesting(token);
    if (!depth && token == separator)
      parts.emplace_back(std::exchange(start, &token + 1), &token);
  }
  parts.emplace_back(start, tokens.end());
  return parts;
}

StringRef getSourceText(SourceTokens tokens) {
  return tokens.empty() ? StringRef()
                        : StringRef(tokens.front().text.begin(),
                                    tokens.back().text.end() -
                                        tokens.front().text.begin());
}

const TokenizedFile *SourceTexts::read(StringRef path) {
  // PTX with no line information names itself, and has no declarations to edit.
  if (path.ends_with(".ptx"))
    return nullptr;
  constexpr size_t kMaxFiles = 64, kMaxBytes = 4 << 20;
  SmallString<128> real;
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::real_path(path, real))
    return nullptr;
  auto [entry, isNew] = byPath.try_emplace(real);
  if (!isNew || llvm::sys::fs::status(real, status) ||
      !is_regular_file(status) || status.getSize() > kMaxBytes)
    return entry->second;
  auto buffer = llvm::MemoryBuffer::getFile(real);
  if (!buffer)
    return nullptr;
  TokenizedFile &file = files.emplace_back(
      TokenizedFile{path.str(), std::move(*buffer), path.ends_with(".py")});
  entry->second = &file;
  tokenize(file);
  for (const SourceToken &token : file.getTokens())
    if (StringRef name = (&token)[2].text;
        token == "#" && (&token)[1] == "include" && name.starts_with("\"") &&
        files.size() < kMaxFiles) {
      SmallString<128> header(llvm::sys::path::parent_path(path));
      llvm::sys::path::append(header, name.trim('"'));
      read(header);
    }
  return &file;
}

/// The value that `name` is given where it stands, or nothing if it is only
/// used there.
static SourceTokens getDefinedValue(const SourceToken *name) {
  auto startsLine = std::mem_fn(&SourceToken::startsLine);
  if (name[-1] == "define" && name[-2] == "#")
    return takeUntil(name + 1, startsLine);
  bool isPython = name->file->isPython;
  const SourceToken *sign = name + 1;
  if (isPython && *sign == ":")
    sign = takeUntil(sign, [](const SourceToken &token) {
             return token == "=" || token == "," || token.startsLine;
           }).end();
  if (*sign != "=")
    return {};
  bool isConstant = isPython;
  for (const SourceToken *word = name;
       !isConstant && !llvm::is_contained({"", ";", "}", "("}, word->text);
       --word)
    isConstant = llvm::is_contained({"const", "constexpr", "enum"}, word->text);
  if (!isConstant)
    return {};
  return takeUntil(sign + 1, [&](const SourceToken &token) {
    return token == ";" || token == "," || (isPython && token.startsLine);
  });
}

std::optional<SourceTexts::Definition>
SourceTexts::findDefinition(const SourceToken &use) const {
  auto search = [&](auto &&tokens) -> std::optional<Definition> {
    for (const SourceToken &token : tokens)
      if (SourceTokens value =
              token == use.text ? getDefinedValue(&token) : SourceTokens();
          !value.empty())
        return Definition{&token, value};
    return std::nullopt;
  };
  std::optional<Definition> found =
      search(llvm::reverse(SourceTokens(use.file->getTokens().begin(), &use)));
  for (const TokenizedFile &file : files)
    found = found ? found : search(file.getTokens());
  return found;
}

/// The binary operators that are evaluated have precedences from 1 up.
static int getOperatorPrecedence(StringRef op) {
  if (op == "<<" || op == ">>")
    return 1;
  if (op == "+" || op == "-")
    return 2;
  return llvm::is_contained({"*", "/", "//", "%"}, op) ? 3 : 0;
}

std::optional<int64_t> SourceTexts::evaluate(SourceTokens tokens,
                                             int depth) const {
  constexpr int kMaxDepth = 12;
  constexpr int64_t kMaxValue = INT32_MAX, kMaxShift = 31;
  if (tokens.empty() || depth > kMaxDepth)
    return std::nullopt;
  // The operator that is applied last.
  const SourceToken *op = nullptr;
  int nesting = 0, least = INT_MAX;
  for (const SourceToken &token : tokens) {
    nesting += getNesting(token);
    if (int own = getOperatorPrecedence(token.text);
        own && !nesting && own <= least)
      std::tie(op, least) = std::pair(&token, own);
  }
  if (op) {
    std::optional<int64_t> lhs = evaluate({tokens.begin(), op}, depth + 1);
    std::optional<int64_t> rhs =
        lhs ? evaluate({op + 1, tokens.end()}, depth + 1) : lhs;
    if (!lhs || !rhs || std::max(std::abs(*lhs), std::abs(*rhs)) > kMaxValue)
      return std::nullopt;
    char sign = op->text[0];
    if (sign == '+' || sign == '-' || sign == '*')
      return sign == '*' ? *lhs * *rhs : *lhs + (sign == '+' ? *rhs : -*rhs);
    if (*lhs < 0 || *rhs < 0 || (least == 1 ? *rhs > kMaxShift : !*rhs))
      return std::nullopt;
    if (least == 1)
      return sign == '<' ? *lhs << *rhs : *lhs >> *rhs;
    return sign == '%' ? *lhs % *rhs : *lhs / *rhs;
  }
  if (tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")")
    return evaluate(tokens.drop_front().drop_back(), depth + 1);
  if (tokens.size() != 1)
    return std::nullopt;
  StringRef text = tokens[0].text;
  if (auto bound = bindings.find(text); bound != bindings.end())
    text = bound->second;
  else if (auto found =
               tokens[0].isName() ? findDefinition(tokens[0]) : std::nullopt)
    return evaluate(found->value, depth + 1);
  int64_t number = 0;
  if (text.rtrim("uUlL").getAsInteger(0, number))
    return std::nullopt;
  return number;
}

} // namespace mlir::swz
