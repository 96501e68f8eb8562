#include "model/state_dict.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "common/error.hpp"

namespace sweepmap {
namespace {

using PickleKind = PickleObject::Kind;
using PickleObjects = std::span<const PickleObject* const>;

constexpr std::size_t most_axes = 8;
constexpr std::size_t longest_name = 1000;

struct StorageType {
  std::string_view name;
  const char* type;
  std::size_t bytes;
};

constexpr auto storage_types = std::to_array<StorageType>({{"FloatStorage", "F32", 4},
                                                           {"HalfStorage", "F16", 2},
                                                           {"BFloat16Storage", "BF16", 2},
                                                           {"DoubleStorage", "F64", 8},
                                                           {"LongStorage", "I64", 8},
                                                           {"IntStorage", "I32", 4},
                                                           {"ShortStorage", "I16", 2},
                                                           {"CharStorage", "I8", 1},
                                                           {"ByteStorage", "U8", 1},
                                                           {"BoolStorage", "BOOL", 1}});

const StorageType* storage_type_of(const PickleObject& name) {
  const auto* found = std::ranges::find(storage_types, name.text, &StorageType::name);
  return name.kind == PickleKind::name && name.module == "torch" && found != storage_types.end() ? found : nullptr;
}

enum class Maker { other, dictionary, tensor, parameter };

Maker maker_named(const PickleObject& name) {
  if (name.kind != PickleKind::name) return Maker::other;
  if (name.module == "collections" && name.text == "OrderedDict") return Maker::dictionary;
  if (name.module != "torch._utils") return Maker::other;
  if (name.text == "_rebuild_tensor" || name.text == "_rebuild_tensor_v2") return Maker::tensor;
  return name.text == "_rebuild_parameter" ? Maker::parameter : Maker::other;
}

bool is_made_by(const PickleObject& object, Maker maker) {
  return object.kind == PickleKind::call && maker_named(*object.items[0]) == maker;
}

// What the file says is no part of a message unless it is short and plain.
std::string shown(std::string_view text) {
  std::string plain(text.substr(0, 100));
  std::ranges::replace_if(plain, [](char c) { return c < ' ' || c > '~'; }, '?');
  return plain;
}

[[noreturn]] void refuse_more(const fs::path& path, const std::string& what) {
  throw InputError(
      "{}: it holds more than a dictionary of tensors: {}. Save only the weights, with save_pretrained or "
      "torch.save(model.state_dict(), ...)",
      path.string(), what);
}

class StateDictReader {
 public:
  explicit StateDictReader(const fs::path& path) : path_(path) {}

  // It is known by ("storage", type, key, device, count), and in old files by a sixth item too.
  [[nodiscard]] std::pair<const StorageType*, std::string_view> storage(const PickleObject& object) const {
    require(object.kind == PickleKind::persistent);
    const PickleObjects id = items_of(*object.items[0], 5);
    const StorageType* type = storage_type_of(*id[1]);
    require(type != nullptr && id[2]->kind == PickleKind::text && id[2]->text.size() <= longest_name);
    require(id.size() == 5 || id[5]->kind == PickleKind::other);  // Or else it is a view of another storage.
    return {type, id[2]->text};
  }

  // The arguments are the storage, the offset, the shape and the strides.
  [[nodiscard]] StoredTensor tensor(const PickleObject& call, const Storages& storages) const {
    const PickleObjects arguments = items_of(*call.items[1], 4);
    // A seventh says that the numbers are to be negated or conjugated.
    require(arguments.size() < 7 || arguments[6]->entries.empty());
    const auto [type, key] = storage(*arguments[0]);
    const auto found = storages.find(key);
    require(found != storages.end());
    StoredTensor tensor{
        .type = type->type, .shape = sizes(*arguments[2]), .file = path_, .strides = sizes(*arguments[3])};
    require(tensor.strides.size() == tensor.shape.size());
    if (!tensor.holds_floats() || std::ranges::count(tensor.shape, 0) > 0) {
      tensor.strides.clear();
      return tensor;
    }
    // Doubles, so that nothing can overflow into a size that fits.
    double count = 1;
    double reach = 1;
    bool is_in_order = true;
    for (std::size_t axis = tensor.shape.size(); axis-- > 0;) {
      const auto size = static_cast<double>(tensor.shape[axis]);
      const auto stride = static_cast<double>(tensor.strides[axis]);
      is_in_order = is_in_order && (size == 1 || stride == count);
      count *= size;
      reach += (size - 1) * stride;
    }
    const std::int64_t offset = size_in(*arguments[1]);
    require(count <= reach && (static_cast<double>(offset) + reach) * static_cast<double>(type->bytes) <=
                                  static_cast<double>(found->second.size()));
    tensor.bytes = found->second.substr(offset * type->bytes, static_cast<std::size_t>(reach) * type->bytes);
    if (is_in_order) tensor.strides.clear();
    return tensor;
  }

  // Keys and values in turn. Python 2 gave an OrderedDict its entries as a list of pairs.
  [[nodiscard]] std::vector<const PickleObject*> entries(const PickleObject& dictionary) const {
    std::vector<const PickleObject*> all;
    if (is_made_by(dictionary, Maker::dictionary) && !dictionary.items[1]->items.empty()) {
      for (const PickleObject* pair : items_of(*dictionary.items[1]->items[0], 0)) {
        const PickleObjects parts = items_of(*pair, 2);
        all.insert(all.end(), {parts[0], parts[1]});
      }
    }
    all.insert(all.end(), dictionary.entries.begin(), dictionary.entries.end());
    return all;
  }

  [[nodiscard]] PickleObjects items_of(const PickleObject& sequence, std::size_t least) const {
    require(sequence.kind == PickleKind::sequence && sequence.items.size() >= least);
    return sequence.items;
  }

 private:
  void require(bool condition) const {
    if (condition) return;
    throw InputError("{}: a tensor in it is damaged, or is no plain array; copy or save the model again",
                     path_.string());
  }

  [[nodiscard]] std::int64_t size_in(const PickleObject& number) const {
    require(number.kind == PickleKind::integer && number.integer >= 0);
    return number.integer;
  }

  [[nodiscard]] std::vector<std::int64_t> sizes(const PickleObject& sequence) const {
    require(sequence.items.size() <= most_axes);
    std::vector<std::int64_t> all;
    for (const PickleObject* size : items_of(sequence, 0)) all.push_back(size_in(*size));
    return all;
  }

  const fs::path& path_;
};

}  // namespace

void refuse_foreign_names(const Pickle& pickle, const fs::path& path) {
  for (const PickleObject& name : pickle.objects()) {
    if (name.kind != PickleKind::name || maker_named(name) != Maker::other || storage_type_of(name) != nullptr)
      continue;
    refuse_more(path, std::format("it asks for Python's {}.{}", shown(name.module), shown(name.text)));
  }
}

std::map<std::string_view, std::size_t> number_sizes_of(const Pickle& pickle, const fs::path& path) {
  std::map<std::string_view, std::size_t> sizes;
  for (const PickleObject& object : pickle.objects()) {
    if (object.kind != PickleKind::persistent) continue;
    const auto [type, key] = StateDictReader(path).storage(object);
    sizes[key] = type->bytes;
  }
  return sizes;
}

StoredTensors read_state_dict(const Pickle& pickle, const Storages& storages, const fs::path& path) {
  const PickleObject& root = pickle.root();
  if (root.kind != PickleKind::dictionary && !is_made_by(root, Maker::dictionary))
    refuse_more(path, "it is no dictionary");
  const StateDictReader reader(path);
  const std::vector<const PickleObject*> entries = reader.entries(root);
  StoredTensors tensors;
  for (std::size_t i = 0; i < entries.size(); i += 2) {
    const PickleObject& name = *entries[i];
    if (name.kind != PickleKind::text || name.text.size() > longest_name)
      refuse_more(path, "a key is no tensor's name");
    const PickleObject* value = entries[i + 1];
    if (is_made_by(*value, Maker::parameter)) value = reader.items_of(*value->items[1], 1).front();
    if (!is_made_by(*value, Maker::tensor)) refuse_more(path, std::format("'{}' is no tensor", shown(name.text)));
    tensors.insert_or_assign(std::string(name.text), reader.tensor(*value, storages));
  }
  return tensors;
}

}  // namespace sweepmap
