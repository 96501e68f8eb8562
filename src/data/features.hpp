// All that a dataset's rows may be sliced, grouped or coloured by. Texts are measured only when that is asked for.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/words.hpp"
#include "data/dataset.hpp"
#include "data/slice_spec.hpp"

namespace sweepmap {

constexpr std::size_t few_values = 30;

// What a dataset with its texts can be sliced by, beside lists of words.
Words features_of(const Dataset& data);
// How a message goes on that has said that there is no such feature.
std::string hint_for_feature(const std::string& feature, const Words& known);
bool has_feature(const Dataset& data, const std::string& feature);

class Features {
 public:
  // `load_texts` is called before the texts are read.
  explicit Features(
      const Dataset& data, std::function<void()> load_texts = [] {})
      : data_(data), load_texts_(std::move(load_texts)) {}

  // A stored column wins over a computed feature of its name. Nothing if there is neither.
  // Numbers are cut only at the edges of `bins`, which JobFeatures finds.
  std::optional<Categories> categories(const std::string& feature, const Bins& bins = {});
  std::optional<std::vector<double>> numbers(const std::string& feature);
  [[nodiscard]] bool has_column(const std::string& name) const { return data_.columns.contains(name); }
  // Without measuring a text. A column may have words instead.
  [[nodiscard]] bool may_have_numbers(const std::string& feature) const;
  [[nodiscard]] Words columns_with_few_values() const;

  // `labels` as the positive one against the rest, or as they are if none is positive.
  [[nodiscard]] Categories as_binary(const std::vector<std::int32_t>& labels) const;

 private:
  std::optional<Categories> compare(const Comparison& comparison);
  void measure_texts(const std::string& feature);
  void look_for_words(const std::string& feature);

  const Dataset& data_;
  std::function<void()> load_texts_;
  std::map<std::string, std::vector<double>> measures_;
  std::map<std::string, Categories> tags_;
};

}  // namespace sweepmap
