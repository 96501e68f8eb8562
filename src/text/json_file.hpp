// A tokenizer's JSON file, read so that every complaint names the file and the setting.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/foreign_json.hpp"
#include "text/spec.hpp"

namespace sweepmap {

inline constexpr std::string_view damage_advice = "The file is damaged; download or save the tokenizer again";

// A value and where it stands. What is absent reads as null.
class JsonValue {
 public:
  JsonValue(const nlohmann::json* value, const fs::path& file, std::string name)
      : value_(value), file_(&file), name_(std::move(name)) {}

  [[nodiscard]] bool is_null() const { return value_ == nullptr || value_->is_null(); }
  [[nodiscard]] bool is_text() const { return !is_null() && value_->is_string(); }
  [[nodiscard]] bool is_list() const { return !is_null() && value_->is_array(); }
  [[nodiscard]] bool is_object() const { return !is_null() && value_->is_object(); }
  [[nodiscard]] bool has(const std::string& key) const { return is_object() && value_->contains(key); }

  JsonValue operator[](const std::string& key) const {
    if (!is_null() && !is_object()) damaged("should be an object");
    return {has(key) ? &value_->at(key) : nullptr, *file_, name_.empty() ? key : name_ + "." + key};
  }

  [[nodiscard]] std::vector<JsonValue> items() const {
    std::vector<JsonValue> items;
    if (is_null()) return items;
    if (!is_list()) damaged("should be a list");
    for (const auto& item : *value_) items.emplace_back(&item, *file_, name_ + "." + std::to_string(items.size()));
    return items;
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> keys;
    if (is_null()) return keys;
    if (!is_object()) damaged("should be an object");
    for (auto entry = value_->begin(); entry != value_->end(); ++entry) keys.push_back(entry.key());
    return keys;
  }

  [[nodiscard]] const std::string& text() const {
    if (!is_text()) damaged("should be a string");
    return value_->get_ref<const std::string&>();
  }

  [[nodiscard]] std::string text_or(std::string_view fallback) const {
    return is_null() ? std::string(fallback) : text();
  }

  [[nodiscard]] bool flag_or(bool fallback) const {
    if (is_null()) return fallback;
    if (!value_->is_boolean()) damaged("should be true or false");
    return value_->get<bool>();
  }

  [[nodiscard]] TokenId id() const {
    if (is_null() || !is_id(*value_)) damaged("should be a whole number from 0 to " + std::to_string(highest_id));
    return value_->get<TokenId>();
  }

  [[nodiscard]] bool is_zero() const { return !is_null() && *value_ == 0; }
  [[nodiscard]] bool is_id() const { return !is_null() && is_id(*value_); }

  [[nodiscard]] Vocabulary vocabulary() const {
    if (!is_object() || value_->empty()) damaged("should map tokens to ids");
    Vocabulary vocabulary(value_->size());
    for (auto entry = value_->begin(); entry != value_->end(); ++entry) {
      vocabulary.emplace(entry.key(), is_id(*entry) ? entry->get<TokenId>() : (*this)[entry.key()].id());
    }
    return vocabulary;
  }

  [[nodiscard]] std::vector<ScoredPiece> scored_pieces() const {
    if (!is_list() || value_->empty()) damaged("should list pieces with their scores");
    std::vector<ScoredPiece> pieces;
    pieces.reserve(value_->size());
    for (const auto& entry : *value_) {
      if (!entry.is_array() || entry.size() != 2 || !entry[0].is_string() || !entry[1].is_number())
        JsonValue(&entry, *file_, name_ + "." + std::to_string(pieces.size()))
            .damaged("should be a piece and its score");
      pieces.push_back({entry[0].get<std::string>(), entry[1].get<double>()});
    }
    return pieces;
  }

  void require_text(std::string_view expected) const {
    if (text_or("") != expected) unsupported();
  }

  void require_default(bool expected) const {
    if (flag_or(expected) != expected) unsupported();
  }

  [[noreturn]] void damaged(std::string_view what) const {
    throw InputError("{}: {} {}. {}", file_->string(), name_.empty() ? "the content" : name_, what, damage_advice);
  }

  [[noreturn]] void unsupported() const {
    const std::string found = is_null() ? "null" : value_->is_primitive() ? value_->dump() : "not the usual one";
    throw InputError(
        "{}: {} is {}, which sweepmap cannot reproduce. Use a model with one of the tokenizers that "
        "docs/tokenizers.md lists",
        file_->string(), name_, found);
  }

 private:
  static constexpr TokenId highest_id = 99'999'999;
  static bool is_id(const nlohmann::json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() <= highest_id;
  }

  const nlohmann::json* value_;
  const fs::path* file_;
  std::string name_;
};

// A file that is absent reads as null. A link that leads nowhere is an error: to pass over it could change the ids.
class JsonFile {
 public:
  explicit JsonFile(fs::path path) : path_(std::move(path)) {
    if (is_taken(path_)) content_ = parse_json_object(MappedFile(path_).bytes(), path_);
  }
  JsonFile(const JsonFile&) = delete;
  JsonFile& operator=(const JsonFile&) = delete;

  [[nodiscard]] bool exists() const { return !content_.is_null(); }
  [[nodiscard]] JsonValue root() const { return {&content_, path_, ""}; }
  JsonValue operator[](const std::string& key) const { return root()[key]; }

 private:
  fs::path path_;
  nlohmann::json content_;
};

}  // namespace sweepmap
