//===- Keywords.cpp - Messages for callers who have no flags --------------===//
//
// Python shares its messages with the `swz` command, whose flags they name.
// Each flag has a keyword that does the same:
//
//     pass --block=32,8       =>    pass block=(32, 8)
//     with --device=cuda      =>    with device="cuda"
//
//===----------------------------------------------------------------------===//

#include "Core.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

/// A message can also quote the flags of other programs, such as nvcc.
static constexpr std::array<StringLiteral, 31> kFlags = {"against",
                                                         "alignment",
                                                         "arch",
                                                         "batch",
                                                         "block",
                                                         "blocks",
                                                         "cluster",
                                                         "cols",
                                                         "device",
                                                         "dynamic-shared-bytes",
                                                         "grid",
                                                         "k",
                                                         "kernel",
                                                         "layout",
                                                         "m",
                                                         "method",
                                                         "n",
                                                         "order",
                                                         "output-alignment",
                                                         "perm",
                                                         "rows",
                                                         "seed",
                                                         "shape",
                                                         "size",
                                                         "stages",
                                                         "store-bytes",
                                                         "strides",
                                                         "threads",
                                                         "tile",
                                                         "variant",
                                                         "variants"};

/// What has no keyword of the same name.
static constexpr std::array<std::pair<StringLiteral, StringLiteral>, 7>
    kPhrases = {{
        {"give all arguments with --in and --scalar", "pass all arguments"},
        {"give it with --in and --scalar", "pass the arguments"},
        {"give the arrays with --in", "pass the arguments"},
        {"give the size as an option", "pass block="},
        {"max-padding-bytes=", "max_padding_bytes="},
        {"--result-type", "result_dtype="},
        {"--type", "dtype="},
    }};

static std::string formatKeyword(StringRef flag, StringRef value) {
  std::string keyword = flag.str() + '=';
  llvm::replace(keyword, '-', '_');
  if (value.contains(','))
    return keyword + '(' + llvm::join(llvm::split(value, ','), ", ") + ')';
  return llvm::all_of(value, llvm::isDigit) ? keyword + value.str()
                                            : keyword + '"' + value.str() + '"';
}

std::string nameKeywords(StringRef message) {
  std::string result;
  while (!message.empty()) {
    bool startsWord = result.empty() || llvm::isSpace(result.back());
    const auto *phrase = llvm::find_if(kPhrases, [&](const auto &entry) {
      return startsWord && message.starts_with(entry.first);
    });
    if (phrase != kPhrases.end()) {
      result += phrase->second;
      message.consume_front(phrase->first);
      continue;
    }
    StringRef word;
    if (startsWord && message.starts_with("--"))
      word = message
                 .take_while([](char c) {
                   return llvm::isAlnum(c) || StringRef("-=,").contains(c);
                 })
                 .rtrim(',');
    if (auto [flag, value] = word.substr(2).split('=');
        llvm::is_contained(kFlags, flag)) {
      result += formatKeyword(flag, value);
      message.consume_front(word);
    } else {
      result += message.front();
      message = message.drop_front();
    }
  }
  return result;
}

} // namespace mlir::swz
