//===- ParameterNames.cpp - The names of kernels' parameters --------------===//

#include "ParameterNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace mlir::swz {

static constexpr unsigned kPointerBytes = 8;

/// The bytes of a section, which PTX writes as lists such as `.b8 1, 17`. An
/// address or an offset into another section becomes 0: no name needs one.
static std::unique_ptr<MemoryBuffer> assembleSection(StringRef ptx,
                                                     StringRef name) {
  std::string bytes;
  bool isInside = false;
  for (StringRef line : split(ptx, '\n')) {
    line = line.split("//").first.trim();
    if (line.consume_front(".section"))
      isInside = line.ltrim().starts_with(name);
    isInside &= !line.starts_with("}");
    unsigned bits = 0;
    if (!isInside || !line.consume_front(".b") || line.consumeInteger(10, bits))
      continue;
    for (StringRef item : split(line, ',')) {
      int64_t number = 0;
      std::ignore = item.trim().getAsInteger(0, number);
      for (unsigned shift = 0; shift < std::min(bits, 64U); shift += CHAR_BIT)
        bytes += static_cast<char>(number >> shift);
    }
  }
  return MemoryBuffer::getMemBufferCopy(bytes);
}

static DWARFDie getType(DWARFDie owner) {
  return owner.getAttributeValueAsReferencedDie(DW_AT_type);
}

/// nvcc writes a member's offset as the expression `DW_OP_plus_uconst N`.
static std::optional<uint64_t> getOffset(DWARFDie member) {
  std::optional<DWARFFormValue> location =
      member.find(DW_AT_data_member_location);
  if (!location)
    return std::nullopt;
  std::optional<ArrayRef<uint8_t>> block = location->getAsBlock();
  if (!block)
    return location->getAsUnsignedConstant();
  if (block->size() < 2 || block->front() != DW_OP_plus_uconst)
    return std::nullopt;
  return decodeULEB128(block->data() + 1, nullptr, block->end());
}

static void addFields(DWARFDie type, const NamedField &whole,
                      std::vector<NamedField> &fields);

/// Adds the elements of an array of `bytes`, whose dimensions start at `range`.
static void addElements(DWARFDie array, DWARFDie range, uint64_t bytes,
                        const NamedField &whole,
                        std::vector<NamedField> &fields) {
  if (!range || range.getTag() != DW_TAG_subrange_type)
    return addFields(getType(array), whole, fields);
  uint64_t count = toUnsigned(range.find(DW_AT_count))
                       .value_or(toUnsigned(range.find(DW_AT_upper_bound),
                                            /*Default=*/UINT64_MAX) +
                                 1);
  for (uint64_t index = 0; index < std::min(count, bytes); ++index) {
    NamedField element = whole;
    element.name += formatv("[{0}]", index);
    element.offset += static_cast<int64_t>(index * (bytes / count));
    addElements(array, range.getSibling(), bytes / count, element, fields);
  }
}

static void addFields(DWARFDie type, const NamedField &whole,
                      std::vector<NamedField> &fields) {
  if (!type)
    return;
  uint64_t bytes = type.getTypeSize(kPointerBytes).value_or(0);
  switch (type.getTag()) {
  case DW_TAG_typedef:
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type:
    return addFields(getType(type), whole, fields);
  case DW_TAG_base_type:
  case DW_TAG_enumeration_type:
  case DW_TAG_pointer_type:
    if (!whole.name.empty() && bytes && bytes <= sizeof(int64_t) &&
        toUnsigned(type.find(DW_AT_encoding)) != DW_ATE_float)
      fields.emplace_back(whole).bytes = bytes;
    return;
  case DW_TAG_array_type:
    return addElements(type, type.getFirstChild(), bytes, whole, fields);
  default:
    break;
  }
  for (DWARFDie member : type.children()) {
    std::optional<uint64_t> offset = getOffset(member);
    if (!offset || member.find(DW_AT_bit_size))
      continue;
    NamedField part = whole;
    part.offset += static_cast<int64_t>(*offset);
    // The fields of a base class or an anonymous union are the struct's own.
    if (StringRef name = member.getShortName();
        !name.empty() && !name.starts_with("__b_"))
      part.name += ("." + name).str();
    addFields(getType(member), part, fields);
  }
}

std::vector<NamedField> readParameterNames(StringRef ptx) {
  StringMap<std::unique_ptr<MemoryBuffer>> sections;
  for (StringRef name : {".debug_info", ".debug_abbrev"})
    sections[name.drop_front()] = assembleSection(ptx, name);
  std::unique_ptr<DWARFContext> context =
      DWARFContext::create(sections, kPointerBytes, /*isLittleEndian=*/true,
                           consumeError, consumeError);
  std::vector<NamedField> fields;
  for (const std::unique_ptr<DWARFUnit> &unit : context->compile_units())
    for (const DWARFDebugInfoEntry &entry : unit->dies()) {
      DWARFDie function(unit.get(), &entry);
      if (function.getTag() != DW_TAG_subprogram)
        continue;
      StringRef symbol = function.getName(DINameKind::LinkageName);
      unsigned index = 0;
      for (DWARFDie parameter : function.children())
        if (parameter.getTag() == DW_TAG_formal_parameter)
          addFields(getType(parameter),
                    {symbol.str(), StringRef(parameter.getShortName()).str(),
                     index++},
                    fields);
    }
  return fields;
}

} // namespace mlir::swz
