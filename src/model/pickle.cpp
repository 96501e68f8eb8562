// The opcodes are those with which protocols 2 to 5 write a state dict; Python's pickletools describes them.
#include "model/pickle.hpp"

#include <map>

#include "common/error.hpp"

namespace sweepmap {
namespace {

// A tensor takes about 35, so this is some 50,000 tensors, in at most 300 MB.
constexpr std::size_t most_opcodes = 2'000'000;

class Unpickler {
 public:
  Unpickler(std::string_view& bytes, const fs::path& path, std::deque<PickleObject>& objects)
      : bytes_(bytes), path_(path), objects_(objects) {}

  const PickleObject* read() {
    for (std::size_t count = 0; count < most_opcodes; ++count) {
      const auto opcode = static_cast<unsigned char>(take(1).front());
      if (opcode == '.') return pop();
      if (read_value(opcode) || read_container(opcode) || read_reference(opcode)) continue;
      throw InputError("{}: it is damaged, or holds more than a dictionary of tensors (pickle opcode {:#04x})",
                       path_.string(), opcode);
    }
    throw InputError("{}: its pickle has over {} parts, far more than a model's weights need", path_.string(),
                     most_opcodes);
  }

 private:
  using Kind = PickleObject::Kind;

  bool read_value(unsigned char opcode) {
    switch (opcode) {
      case 0x80:  // PROTO
        take(1);
        break;
      case 0x95:  // FRAME
        take(8);
        break;
      case 'G':  // BINFLOAT
        take(8);
        [[fallthrough]];
      case 'N':   // NONE
      case 0x88:  // NEWTRUE
      case 0x89:  // NEWFALSE
        push({});
        break;
      case 'K':  // BININT1
      case 'M':  // BININT2
        push({.kind = Kind::integer, .integer = static_cast<std::int64_t>(number(opcode == 'K' ? 1 : 2))});
        break;
      case 'J':  // BININT
        push_signed(4);
        break;
      case 0x8a:  // LONG1
        push_signed(number(1));
        break;
      case 'X':   // BINUNICODE
      case 'T':   // BINSTRING
      case 0x8c:  // SHORT_BINUNICODE
      case 'U':   // SHORT_BINSTRING
        push({.kind = Kind::text, .text = take(number(opcode == 'X' || opcode == 'T' ? 4 : 1))});
        break;
      default:
        return false;
    }
    return true;
  }

  bool read_container(unsigned char opcode) {
    switch (opcode) {
      case '(':  // MARK
        marks_.push_back(stack_.size());
        break;
      case '}':  // EMPTY_DICT
        push({.kind = Kind::dictionary});
        break;
      case ']':  // EMPTY_LIST
      case ')':  // EMPTY_TUPLE
        push({.kind = Kind::sequence});
        break;
      case 't':   // TUPLE
      case 0x85:  // TUPLE1
      case 0x86:  // TUPLE2
      case 0x87:  // TUPLE3
        push({.kind = Kind::sequence, .items = pop(opcode == 't' ? count_to_mark() : opcode - 0x84U)});
        break;
      case 'a':  // APPEND
      case 'e':  // APPENDS
        extend(&PickleObject::items, opcode == 'a' ? 1 : count_to_mark());
        break;
      case 's':  // SETITEM
      case 'u':  // SETITEMS
        extend(&PickleObject::entries, opcode == 's' ? 2 : count_to_mark());
        break;
      default:
        return false;
    }
    return true;
  }

  bool read_reference(unsigned char opcode) {
    switch (opcode) {
      case 'c': {  // GLOBAL
        const std::string_view module = line();
        push({.kind = Kind::name, .text = line(), .module = module});
        break;
      }
      case 0x93: {  // STACK_GLOBAL
        const auto parts = pop(2);
        push({.kind = Kind::name, .text = parts[1]->text, .module = parts[0]->text});
        break;
      }
      case 'R':   // REDUCE
      case 0x81:  // NEWOBJ
        push({.kind = Kind::call, .items = pop(2)});
        break;
      case 'b':  // BUILD, which gives a state dict its modules' versions.
        pop();
        break;
      case 'Q':  // BINPERSID
        push({.kind = Kind::persistent, .items = pop(1)});
        break;
      case 'q':  // BINPUT
      case 'r':  // LONG_BINPUT
        memo_.insert_or_assign(number(opcode == 'q' ? 1 : 4), top());
        break;
      case 0x94:  // MEMOIZE
        memo_.insert_or_assign(memo_.size(), top());
        break;
      case 'h':    // BINGET
      case 'j': {  // LONG_BINGET
        const auto found = memo_.find(number(opcode == 'h' ? 1 : 4));
        require(found != memo_.end());
        stack_.push_back(found->second);
        break;
      }
      default:
        return false;
    }
    return true;
  }

  void require(bool condition) const {
    if (!condition) throw InputError("{}: it is damaged or cut short; copy or download it again", path_.string());
  }

  std::string_view take(std::size_t count) {
    require(count <= bytes_.size());
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

  std::string_view line() {
    const std::string_view text = take(bytes_.find('\n'));
    take(1);
    return text;
  }

  // Little-endian, of at most eight bytes.
  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    take(size).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  void push_signed(std::size_t size) {
    std::uint64_t value = number(size);
    if (size > 0 && size < 8 && value >> (8 * size - 1) != 0) value |= ~std::uint64_t{0} << (8 * size);
    push({.kind = size <= 8 ? Kind::integer : Kind::other, .integer = static_cast<std::int64_t>(value)});
  }

  void push(PickleObject object) { stack_.push_back(&objects_.emplace_back(std::move(object))); }

  [[nodiscard]] PickleObject* top() const {
    require(!stack_.empty());
    return stack_.back();
  }

  const PickleObject* pop() { return pop(1).front(); }

  std::vector<const PickleObject*> pop(std::size_t count) {
    require(count <= stack_.size());
    std::vector<const PickleObject*> popped(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  std::size_t count_to_mark() {
    require(!marks_.empty() && marks_.back() <= stack_.size());
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return stack_.size() - mark;
  }

  void extend(std::vector<const PickleObject*> PickleObject::* list, std::size_t count) {
    require(list == &PickleObject::items || count % 2 == 0);
    const auto more = pop(count);
    auto& all = top()->*list;
    all.insert(all.end(), more.begin(), more.end());
  }

  std::string_view& bytes_;
  const fs::path& path_;
  std::deque<PickleObject>& objects_;
  std::vector<PickleObject*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, PickleObject*> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view& bytes, const fs::path& path) : root_(Unpickler(bytes, path, objects_).read()) {}

}  // namespace sweepmap
