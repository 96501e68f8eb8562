// A setting that the file leaves out has transformers' default.
#include "model/config.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/foreign_json.hpp"
#include "model/family.hpp"

namespace sweepmap {
namespace {

class ConfigFile {
 public:
  explicit ConfigFile(fs::path path) : path_(std::move(path)), json_(parse_json_object(read_file(path_), path_)) {}

  [[nodiscard]] const nlohmann::json* find(const char* key) const {
    const auto found = json_.find(key);
    return found == json_.end() || found->is_null() ? nullptr : &*found;
  }

  [[noreturn]] void refuse(const char* key, std::string_view reason) const {
    throw InputError("{}: {} is {}, but {}", path_.string(), key, find(key) ? find(key)->dump() : "missing", reason);
  }

  [[nodiscard]] int integer(const char* key, int fallback, int least = 1, int most = 1 << 24) const {
    const nlohmann::json* value = find(key);
    if (value == nullptr && fallback >= least && fallback <= most) return fallback;
    if (value == nullptr || !value->is_number_integer() || value->get<double>() < least ||
        value->get<double>() > most) {
      refuse(key, std::format("it must be a whole number from {} to {}", least, most));
    }
    return value->get<int>();
  }

  [[nodiscard]] double fraction(const char* key, double fallback) const {
    const nlohmann::json* value = find(key);
    if (value == nullptr) return fallback;
    if (!value->is_number() || value->get<double>() < 0 || value->get<double>() >= 1) {
      refuse(key, "it must be at least 0 and less than 1");
    }
    return value->get<double>();
  }

  void require_if_present(const char* key, const nlohmann::json& expected, std::string_view reason) const {
    if (find(key) != nullptr && *find(key) != expected) refuse(key, reason);
  }

 private:
  fs::path path_;
  nlohmann::json json_;
};

Family read_family(const ConfigFile& file) {
  const nlohmann::json* type = file.find("model_type");
  std::string known;
  for (const FamilyNames& names : families) {
    if (type != nullptr && *type == names.model_type) return names.family;
    known += (known.empty() ? "\"" : " and \"") + names.model_type + '"';
  }
  file.refuse("model_type", "sweepmap runs only " + known);
}

// Each of these keeps BERT's tensor names and computes something else with them.
void refuse_variants(const ConfigFile& file) {
  file.require_if_present("hidden_act", "gelu", R"(sweepmap has only "gelu")");
  file.require_if_present("position_embedding_type", "absolute", R"(sweepmap has only "absolute")");
  file.require_if_present("is_decoder", false, "sweepmap runs only encoders");
  file.require_if_present("add_cross_attention", false, "sweepmap runs only encoders");
  file.require_if_present("pruned_heads", nlohmann::json::object(), "sweepmap needs every attention head");
  file.require_if_present("auto_map", nlohmann::json::object(), "sweepmap cannot run a model's own Python code");
}

Architecture read_architecture(const ConfigFile& file) {
  Architecture a{.family = read_family(file)};
  refuse_variants(file);
  const bool roberta = a.family == Family::roberta;
  a.vocabulary_size = file.integer("vocab_size", roberta ? 50265 : 30522);
  a.hidden_size = file.integer("hidden_size", 768);
  a.layers = file.integer("num_hidden_layers", 12, 1, 1024);
  a.attention_heads = file.integer("num_attention_heads", 12);
  if (a.hidden_size % a.attention_heads != 0) {
    file.refuse("num_attention_heads", std::format("it must divide hidden_size, {}", a.hidden_size));
  }
  a.intermediate_size = file.integer("intermediate_size", 3072);
  a.token_types = file.integer("type_vocab_size", 2);
  a.pad_token_id = file.integer("pad_token_id", roberta ? 1 : 0, 0, a.vocabulary_size - 1);
  a.max_positions = file.integer("max_position_embeddings", 512, a.first_position() + 1);
  a.layer_norm_eps = file.fraction("layer_norm_eps", 1e-12);
  a.initializer_range = file.fraction("initializer_range", 0.02);
  a.hidden_dropout = file.fraction("hidden_dropout_prob", 0.1);
  a.attention_dropout = file.fraction("attention_probs_dropout_prob", 0.1);
  a.classifier_dropout = file.fraction("classifier_dropout", a.hidden_dropout);
  return a;
}

std::vector<std::string> read_class_names(const ConfigFile& file) {
  const nlohmann::json* labels = file.find("id2label");
  if (labels == nullptr) return {};
  std::vector<std::string> names;
  // By number, because the keys are text and "10" sorts before "2".
  for (std::size_t id = 0; id < labels->size(); ++id) {
    const auto name = labels->find(std::to_string(id));
    if (name == labels->end() || !(name->is_string() || name->is_number_integer())) {
      file.refuse("id2label", std::format("it must name each class from 0 to {}", labels->size() - 1));
    }
    names.push_back(name->is_string() ? name->get<std::string>() : name->dump());
  }
  return names;
}

}  // namespace

ModelConfig read_model_config(const fs::path& folder) {
  const ConfigFile file(folder / "config.json");
  return {read_architecture(file), read_class_names(file)};
}

}  // namespace sweepmap
