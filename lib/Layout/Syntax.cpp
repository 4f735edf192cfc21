//===- Syntax.cpp - The grammar of encodings ------------------------------===//

#include "Layout/Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace mlir::swz {

using Kind = Fields::Kind;

void Tokens::reject(const Twine &message, const char *location) {
  if (!problem)
    problem = {location ? location : getLocation(), message.str()};
}

void Tokens::expect(StringRef token) {
  if (!accept(token))
    reject("expected '" + token + "'");
}

int64_t Tokens::takeInteger(StringRef what) {
  const char *location = getLocation();
  std::optional<int64_t> value = problem ? std::nullopt : readInteger();
  if (!value)
    reject("expected a 64-bit integer for " + what, location);
  return value.value_or(0);
}

static Numbers parseValue(Tokens &tokens, StringRef key, Kind kind) {
  if (kind == Kind::Integer)
    return {tokens.takeInteger(key)};
  if (kind == Kind::Flag) {
    bool isSet = tokens.accept("true");
    if (!isSet && !tokens.accept("false"))
      tokens.reject(key + " must be true or false");
    return {isSet};
  }
  Numbers numbers;
  tokens.expect("[");
  if (tokens.accept("]"))
    return numbers;
  do
    numbers.push_back(tokens.takeInteger(key));
  while (tokens.accept(","));
  tokens.expect("]");
  return numbers;
}

/// "a, b, c or d".
static std::string listNames(ArrayRef<Fields::Key> keys,
                             StringRef conjunction) {
  if (keys.size() == 1)
    return keys.front().name.str();
  auto names = map_range(keys.drop_back(), [](auto key) { return key.name; });
  return (join(names, ", ") + " " + conjunction + " " + keys.back().name).str();
}

Numbers Fields::parseTable(Tokens &tokens, StringRef key) {
  Numbers numbers;
  tokens.expect("[");
  if (tokens.accept("]"))
    return numbers;
  do {
    const char *location = tokens.getLocation();
    Numbers row = parseValue(tokens, key, Kind::List);
    if (rowLengths.try_emplace(key, row.size()).first->second != row.size())
      tokens.reject("the lists in " + key + " must be equally long", location);
    numbers.append(row);
  } while (tokens.accept(","));
  tokens.expect("]");
  return numbers;
}

void Fields::parseEntries(Tokens &tokens, ArrayRef<Key> keys) {
  do {
    const char *location = tokens.getLocation();
    StringRef name = tokens.takeName();
    const Key *key = find_if(keys, [&](Key key) { return key.name == name; });
    if (key == keys.end()) {
      tokens.reject(name.empty()
                        ? "expected " + listNames(keys, "or")
                        : "unknown key '" + name.str() + "'; the keys are " +
                              listNames(keys, "and"),
                    location);
      return;
    }
    tokens.expect("=");
    Numbers value = key->kind == Kind::Table
                        ? parseTable(tokens, name)
                        : parseValue(tokens, name, key->kind);
    if (!values.try_emplace(name, value).second)
      tokens.reject(name + " is given twice", location);
  } while (tokens.accept(","));
}

Fields::Fields(Tokens &tokens, ArrayRef<Key> keys, ArrayRef<Key> afterBraces) {
  const char *start = tokens.getLocation();
  tokens.expect("<");
  bool hasBraces = tokens.accept("{");
  parseEntries(tokens, keys);
  if (hasBraces)
    tokens.expect("}");
  if (!afterBraces.empty() && tokens.accept(","))
    parseEntries(tokens, afterBraces);
  tokens.expect(">");
  for (const Key &key : keys)
    if (key.isRequired && !values.contains(key.name))
      tokens.reject("the encoding is missing " + key.name, start);
}

Fields Fields::inBraces(Tokens &tokens, ArrayRef<Key> keys) {
  Fields fields;
  tokens.expect("{");
  fields.parseEntries(tokens, keys);
  tokens.expect("}");
  return fields;
}

int64_t Fields::get(StringRef key) const {
  Numbers numbers = getList(key);
  return numbers.empty() ? 0 : numbers.front();
}

ArrayRef<Fields::Key> getSharedKeys() {
  static constexpr std::array<Fields::Key, 5> kKeys = {
      {{"vec", Kind::Integer, true},
       {"perPhase", Kind::Integer, true},
       {"maxPhase", Kind::Integer, true},
       {"order", Kind::List, true},
       {"hasLeadingOffset", Kind::Flag}}};
  return kKeys;
}

SharedParams getSharedParams(const Fields &fields) {
  return {fields.get("vec"), fields.get("perPhase"), fields.get("maxPhase"),
          fields.getList("order"), fields.get("hasLeadingOffset") != 0};
}

SharedParams parseSharedBody(Tokens &tokens) {
  const char *start = tokens.getLocation();
  SharedParams params = getSharedParams(Fields(tokens, getSharedKeys()));
  if (Error error = params.verify())
    tokens.reject(toString(std::move(error)), start);
  return params;
}

SmallVector<Gap> parseGaps(Tokens &tokens) {
  const char *start = tokens.getLocation();
  SmallVector<Gap> gaps;
  tokens.expect("[");
  do {
    Gap &gap = gaps.emplace_back();
    gap.interval = tokens.takeInteger("an interval, as in 32:+4");
    tokens.expect(":");
    tokens.expect("+");
    gap.padding = tokens.takeInteger("its padding");
  } while (tokens.accept(","));
  tokens.expect("]");
  if (Error error = verifyGaps(gaps))
    tokens.reject(toString(std::move(error)), start);
  return gaps;
}

static XorMap check(Tokens &tokens, const char *start, Expected<XorMap> map) {
  if (map)
    return *map;
  tokens.reject(toString(map.takeError()), start);
  return {};
}

XorMap parseCuteArguments(Tokens &tokens) {
  const char *start = tokens.getLocation();
  CuteSwizzle swizzle;
  tokens.expect("<");
  swizzle.bits = tokens.takeInteger("B");
  tokens.expect(",");
  swizzle.base = tokens.takeInteger("M");
  swizzle.shift = swizzle.bits;
  if (!tokens.accept(">")) {
    tokens.expect(",");
    swizzle.shift = tokens.takeInteger("S");
    tokens.expect(">");
  }
  return check(tokens, start, XorMap::get(swizzle));
}

XorMap parseXorBody(Tokens &tokens) {
  const char *start = tokens.getLocation();
  XorMap map;
  tokens.expect("<");
  if (tokens.accept("Swizzle")) {
    map = parseCuteArguments(tokens);
  } else {
    if (!tokens.accept("bases"))
      tokens.reject("expected 'bases' or 'Swizzle<B, M, S>'");
    tokens.expect("=");
    map = check(tokens, start,
                XorMap::get(parseValue(tokens, "bases", Kind::List)));
  }
  tokens.expect(">");
  return map;
}

} // namespace mlir::swz
