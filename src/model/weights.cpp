#include "model/weights.hpp"

#include <map>
#include <stdexcept>

#include "common/error.hpp"
#include "common/foreign_json.hpp"
#include "common/hash.hpp"
#include "common/strings.hpp"
#include "model/family.hpp"
#include "model/safetensors.hpp"

namespace sweepmap {
namespace {

using TensorsByName = std::map<std::string, const StoredTensor*>;

std::string shape_text(const std::vector<std::int64_t>& shape) {
  std::vector<std::string> sizes;
  sizes.reserve(shape.size());
  for (const std::int64_t size : shape) sizes.push_back(std::to_string(size));
  return "[" + join(sizes) + "]";
}

// Without the family's prefix, and with today's names for LayerNorm's parameters.
std::string modern_name(std::string name, Family family) {
  const std::string& prefix = names_of(family).prefix;
  if (name.starts_with(prefix)) name.erase(0, prefix.size());
  if (name.ends_with("LayerNorm.gamma")) return name.substr(0, name.rfind('.')) + ".weight";
  if (name.ends_with("LayerNorm.beta")) return name.substr(0, name.rfind('.')) + ".bias";
  return name;
}

// BERT's heads for tokens and for multiple choice are also called "classifier"; only config.json tells them apart.
bool classifies_something_else(const fs::path& folder) {
  const fs::path path = folder / "config.json";
  if (!fs::exists(path)) return false;
  const std::string classes = parse_json_object(read_file(path), path).value("architectures", nlohmann::json()).dump();
  return classes.find("ForTokenClassification") != std::string::npos ||
         classes.find("ForMultipleChoice") != std::string::npos;
}

}  // namespace

struct Weights::Index {
  Index(const fs::path& model_folder, Family family) : folder(model_folder), files(model_folder) {
    for (const auto& [name, tensor] : files.tensors()) {
      if (!stored.emplace(modern_name(name, family), &tensor).second) {
        throw InputError("{}: tensor '{}' is there under two names", folder.string(), modern_name(name, family));
      }
    }
  }

  void offer(const std::string& name, const std::string& stored_name, const std::vector<std::int64_t>& shape) {
    const auto found = stored.find(stored_name);
    if (found == stored.end()) {
      throw InputError("{}: the weights lack tensor '{}'; do they belong to this config.json?", folder.string(),
                       stored_name);
    }
    const StoredTensor& tensor = *found->second;
    if (tensor.shape != shape) {
      throw InputError("{}: tensor '{}' has shape {}, but config.json implies {}", tensor.file.string(), stored_name,
                       shape_text(tensor.shape), shape_text(shape));
    }
    if (!tensor.holds_floats()) {
      throw InputError("{}: tensor '{}' is {}, but sweepmap reads only F32, F16 and BF16", tensor.file.string(),
                       stored_name, tensor.type);
    }
    offered[name] = &tensor;
  }

  [[nodiscard]] bool has_linear(const std::string& stored_name) const {
    return stored.contains(stored_name + ".weight") || stored.contains(stored_name + ".bias");
  }

  void offer_linear(const std::string& name, const std::string& stored_name, std::int64_t outputs,
                    std::int64_t inputs) {
    offer(name + ".weight", stored_name + ".weight", {outputs, inputs});
    offer(name + ".bias", stored_name + ".bias", {outputs});
  }

  fs::path folder;
  Safetensors files;
  TensorsByName stored;
  TensorsByName offered;
};

Weights::Weights(const fs::path& folder, const Architecture& architecture)
    : index_(std::make_unique<Index>(folder, architecture.family)) {
  for (const auto& [name, shape] : parameter_shapes(architecture, {})) {
    if (!name.starts_with("pooler.")) index_->offer(name, name, shape);
  }

  const FamilyNames& family = names_of(architecture.family);
  const std::string dense = modern_name(family.dense, family.family);
  const std::string& classifier = family.classifier;
  if (!index_->has_linear(dense)) return;
  index_->offer_linear("pooler.dense", dense, architecture.hidden_size, architecture.hidden_size);

  if (!index_->has_linear(classifier) || classifies_something_else(folder)) return;
  const auto weight = index_->stored.find(classifier + ".weight");
  const bool has_rows = weight != index_->stored.end() && !weight->second->shape.empty();
  index_->offer_linear("classifier", classifier, has_rows ? weight->second->shape.front() : 1,
                       architecture.hidden_size);
}

Weights::~Weights() = default;

bool Weights::contains(const std::string& name) const { return index_->offered.contains(name); }

std::vector<float> Weights::read(const std::string& name) const {
  if (!contains(name)) throw InputError("{}: the weights lack tensor '{}'", index_->folder.string(), name);
  return index_->offered.at(name)->floats();
}

int Weights::classifier_classes() const {
  return contains("classifier.bias") ? static_cast<int>(index_->offered.at("classifier.bias")->shape.front()) : 0;
}

std::string Weights::fingerprint() const {
  Sha256 hash;
  for (const auto& [name, tensor] : index_->offered) {
    hash.add_field(name).add_field(tensor->type).add_field(shape_text(tensor->shape)).add_field(tensor->bytes);
  }
  return hash.hex();
}

}  // namespace sweepmap
