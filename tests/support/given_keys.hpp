// A config.json as keys and texts, for the programs that are built with the engine alone. Nothing is checked.
#pragma once

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "engine/graph/architecture.hpp"
#include "engine/graph/config_keys.hpp"

namespace sweepmap {

class GivenKeys final : public ConfigKeys {
 public:
  explicit GivenKeys(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  Architecture architecture() {
    Architecture read{.family = &family_named(values_.at("model_type"))};
    read.family->configure(*this, read);
    return read;
  }

  [[nodiscard]] double number(const std::string& key, double fallback) const {
    return has(key) ? std::stod(values_.at(key)) : fallback;
  }

  [[nodiscard]] bool has(const std::string& key) const override { return values_.contains(key); }
  void integer(const std::string& key, int& field, int fallback, int, int) override {
    field = static_cast<int>(number(key, fallback));
  }
  void fraction(const std::string& key, double& field, double fallback) override { field = number(key, fallback); }
  void positive(const std::string& key, double& field, double fallback) override { field = number(key, fallback); }
  void require(const std::string&, bool, const std::string&) override {}

  void choice(const std::string& key, double& field, const std::vector<Constant>& values) override {
    const auto is_given = [&](const Constant& value) {
      return !has(key) ||
             std::visit([](const auto& each) { return std::format("{}", each); }, value) == values_.at(key);
    };
    field = static_cast<double>(std::ranges::find_if(values, is_given) - values.begin());
  }

  void texts(const std::string& key, std::vector<std::string>& field) override {
    if (!has(key)) return;
    field.clear();
    for (const auto item : std::views::split(values_.at(key), '|')) field.emplace_back(item.begin(), item.end());
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace sweepmap
