// The opcodes of protocols 2 to 5. Python's pickletools.py describes them.
#include "core/formats/arrays/pickle.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "core/base/text.hpp"
#include "core/formats/arrays/pickle_values.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_opcodes = 10'000'000;

enum class Opcode : uint8_t {
  mark = '(',
  empty_tuple = ')',
  stop = '.',
  pop_top = '0',
  pop_mark = '1',
  binbytes = 'B',
  short_binbytes = 'C',
  binfloat = 'G',
  int_line = 'I',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  none = 'N',
  binpersid = 'Q',
  reduce = 'R',
  binstring = 'T',
  short_binstring = 'U',
  binunicode = 'X',
  empty_list = ']',
  append = 'a',
  build = 'b',
  global = 'c',
  appends = 'e',
  binget = 'h',
  long_binget = 'j',
  obj = 'o',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_dict = '}',
  proto = 0x80,
  newobj = 0x81,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
  long1 = 0x8A,
  long4 = 0x8B,
  short_binunicode = 0x8C,
  binunicode8 = 0x8D,
  binbytes8 = 0x8E,
  empty_set = 0x8F,
  additems = 0x90,
  frozenset = 0x91,
  newobj_ex = 0x92,
  stack_global = 0x93,
  memoize = 0x94,
  frame = 0x95,
  bytearray8 = 0x96,
};

[[noreturn]] void refuse_opcode(Opcode opcode) {
  static const std::map<uint8_t, std::string_view> names{
      {'0', "POP"},        {'1', "POP_MARK"},     {'2', "DUP"},
      {'F', "FLOAT"},      {'I', "INT"},          {'L', "LONG"},
      {'P', "PERSID"},     {'Q', "BINPERSID"},    {'S', "STRING"},
      {'V', "UNICODE"},    {'d', "DICT"},         {'g', "GET"},
      {'i', "INST"},       {'l', "LIST"},         {'o', "OBJ"},
      {'p', "PUT"},        {0x81, "NEWOBJ"},      {0x82, "EXT1"},
      {0x83, "EXT2"},      {0x84, "EXT4"},        {0x8B, "LONG4"},
      {0x8F, "EMPTY_SET"}, {0x90, "ADDITEMS"},    {0x91, "FROZENSET"},
      {0x92, "NEWOBJ_EX"}, {0x97, "NEXT_BUFFER"}, {0x98, "READONLY_BUFFER"}};
  const auto found = names.find(static_cast<uint8_t>(opcode));
  if (found == names.end()) throw damaged_pickle();
  throw refused_pickle(fmt::format("the opcode {}", found->second));
}

class PickleParser {
 public:
  using Id = PickleValues::Id;

  PickleParser(Stream& stream, PickleValues& values)
      : stream_(stream), size_(stream.seekable_size().value_or(0)), values_(values) {}

  Id parse() {
    size_t count = 0;
    for (Opcode opcode{}; (opcode = static_cast<Opcode>(number(1))) != Opcode::stop; step(opcode)) {
      if (++count > max_opcodes) throw oversized_pickle(max_opcodes, "opcodes");
    }
    return pop();
  }

 private:
  using Type = PickleValues::Type;

  void step(Opcode opcode) {
    using enum Opcode;
    // clang-format off
    switch (opcode) {
      case proto: return check_protocol(number(1));
      case frame: return static_cast<void>(number(8));
      case mark: return begin_mark();
      case none: return push(values_.add({}));
      case newfalse: return push_integer(0);
      case newtrue: return push_integer(1);
      case binint1: return push_integer(static_cast<int64_t>(number(1)));
      case binint2: return push_integer(static_cast<int64_t>(number(2)));
      case binint: return push_signed(4);
      case long1: return push_signed(number(1));
      case binfloat: return push(values_.add({.type = Type::real, .number = static_cast<int64_t>(__builtin_bswap64(number(8)))}));
      case short_binstring: case short_binbytes: return push_string(Type::bytes, number(1));
      case binstring: case binbytes: return push_string(Type::bytes, number(4));
      case binbytes8: case bytearray8: return push_string(Type::bytes, number(8));
      case short_binunicode: return push_string(Type::text, number(1));
      case binunicode: return push_string(Type::text, number(4));
      case binunicode8: return push_string(Type::text, number(8));
      case empty_tuple: return push(values_.tuple({}));
      case tuple1: return push(values_.tuple(pop(1)));
      case tuple2: return push(values_.tuple(pop(2)));
      case tuple3: return push(values_.tuple(pop(3)));
      case tuple: return push(values_.tuple(pop_to_mark()));
      case empty_list: return push(values_.add({Type::list}));
      case append: return extend(Type::list, pop(1));
      case appends: return extend(Type::list, pop_to_mark());
      case empty_dict: return push(values_.add({Type::dict}));
      case setitem: return extend(Type::dict, pop(2));
      case setitems: return extend(Type::dict, pop_to_mark());
      case binput: return remember(number(1));
      case long_binput: return remember(number(4));
      case memoize: return remember(memo_.size());
      case binget: return recall(number(1));
      case long_binget: return recall(number(4));
      case global: { const std::string module = line(); return push(values_.global(module, line())); }
      case stack_global: { const Id name = pop(); return push(values_.global(pop(), name)); }
      case reduce: { const Id arguments = pop(); return push(values_.reduce(pop(), arguments)); }
      case build: { const Id state = pop(); return values_.build(top(), state); }
      default: return values_.describes_objects() ? step_of_object(opcode) : refuse_opcode(opcode);
    }
    // clang-format on
  }

  void step_of_object(Opcode opcode) {
    using enum Opcode;
    // clang-format off
    switch (opcode) {
      case pop_top: return static_cast<void>(pop());
      case pop_mark: return static_cast<void>(pop_to_mark());
      case int_line: return push_integer(parse_number<int64_t>(line()).value_or(0));
      case long4: return push_string(Type::other, number(4));
      case empty_set: return push(values_.add({Type::list}));
      case additems: return extend(Type::list, pop_to_mark());
      case frozenset: case obj: return push(values_.tuple(pop_to_mark()));
      case binpersid: return push(values_.add({.type = Type::reference, .items = {pop()}}));
      case newobj_ex: pop(); [[fallthrough]];
      case newobj: { const Id arguments = pop(); return push(values_.object(pop(), arguments)); }
      default: refuse_opcode(opcode);
    }
    // clang-format on
  }

  static BrokenContainer cut() { return BrokenContainer{"is cut short"}; }

  static void check_protocol(uint64_t protocol) {
    if (protocol > 5) throw refused_pickle(fmt::format("protocol {}", protocol));
  }

  void read(MutableBytes into) {
    if (stream_.read(into) < into.size()) throw cut();
  }

  uint64_t number(size_t size) {
    std::array<uint8_t, sizeof(uint64_t)> bytes{};
    read(MutableBytes(bytes).first(size));
    return load_little_endian<uint64_t>(bytes.data());
  }

  std::string line() {
    std::string text;
    for (char letter = 0; (letter = static_cast<char>(number(1))) != '\n'; text += letter) {
      if (text.size() == values_.max_text_bytes()) throw refused_pickle(text);
    }
    return text;
  }

  void push(Id id) { stack_.push_back(id); }
  void push_integer(int64_t value) { push(values_.add({.type = Type::integer, .number = value})); }

  void push_signed(size_t size) {
    if (size > sizeof(int64_t)) return push_string(Type::other, size);
    const size_t unused_bits = size > 0 ? 64 - 8 * size : 0;
    push_integer(static_cast<int64_t>(number(size) << unused_bits) >> unused_bits);
  }

  void push_string(Type type, uint64_t size) {
    const PickledBytes place{stream_.position(), size};
    if (place.offset > size_ || size > size_ - place.offset) throw cut();
    std::array<uint8_t, 256> start{};
    const MutableBytes taken = MutableBytes(start).first(std::min<uint64_t>(size, start.size()));
    read(taken);
    // Seeking drops the stream's buffer, which costs more than reading a little.
    if (const uint64_t rest = size - taken.size(); rest > 65'536) {
      stream_.seek(place.offset + size);
    } else {
      stream_.read_up_to(rest);
    }
    const std::string_view text = as_text(taken).substr(0, values_.max_text_bytes());
    push(values_.add({.type = type, .text = std::string(text), .bytes = place}));
  }

  void require(size_t count) const {
    if (stack_.size() - (marks_.empty() ? 0 : marks_.back()) < count) throw damaged_pickle();
  }

  Id top() const {
    require(1);
    return stack_.back();
  }

  Id pop() { return pop(1)[0]; }

  /// Valid until the next call.
  std::span<const Id> pop(size_t count) {
    require(count);
    popped_.assign(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped_;
  }

  void begin_mark() {
    if (marks_.size() == values_.max_depth()) throw oversized_pickle(values_.max_depth(), "levels");
    marks_.push_back(stack_.size());
  }

  std::span<const Id> pop_to_mark() {
    if (marks_.empty()) throw damaged_pickle();
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  void extend(Type type, std::span<const Id> items) { values_.extend(top(), type, items); }

  void remember(uint64_t index) {
    if (index > PickleValues::max_values) throw oversized_pickle(PickleValues::max_values, "values");
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = top();
  }

  void recall(uint64_t index) {
    const std::optional<Id> id = index < memo_.size() ? memo_[index] : std::nullopt;
    if (!id) throw damaged_pickle();
    push(*id);
  }

  Stream& stream_;
  uint64_t size_;
  PickleValues& values_;
  std::vector<Id> stack_;
  std::vector<size_t> marks_;
  std::vector<Id> popped_;
  std::vector<std::optional<Id>> memo_;
};

}  // namespace

PickleValues::Id read_pickle(Stream& stream, PickleValues& values) {
  return PickleParser(stream, values).parse();
}

Pickle parse_pickle(Stream& stream) {
  PickleValues values(PickleValues::Objects::refuse);
  const PickleValues::Id top = read_pickle(stream, values);
  if (stream.position() < stream.seekable_size().value_or(0)) throw refused_pickle("more data after its end");
  return values.contents(top);
}

}  // namespace pixstat::inline formats
