// A dataset with all that a report may slice or colour it by. Texts are read and measured only when asked for.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/request/slice_spec.hpp"
#include "common/words.hpp"
#include "data/dataset.hpp"

namespace sweepmap {
class ResultsReader;
}

namespace sweepmap::analysis {

// A value for each row, from few.
struct Categories {
  Words values;
  std::vector<std::int32_t> of_row;  // Negative for none.
};

constexpr std::size_t few_values = 30;

// What a dataset with its texts can be sliced by.
Words features_of(const Dataset& data);

class Examples {
 public:
  Examples(const ResultsReader& file, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t size() const { return data_.size(); }
  [[nodiscard]] const LabelSet& labels() const { return data_.labels; }
  [[nodiscard]] const std::vector<std::int32_t>& gold() const { return data_.label; }
  [[nodiscard]] const std::string& sha256() const { return data_.sha256; }
  // With the ids and texts, if the file has them.
  const Dataset& with_texts();

  // A stored column wins over a computed feature of its name. Nothing if there is neither.
  std::optional<Categories> categories(const std::string& feature, const Bins& bins = {});
  std::optional<std::vector<double>> numbers(const std::string& feature);
  [[nodiscard]] Words columns_with_few_values() const;

  // `labels` as the positive one against the rest, or as they are if none is positive.
  [[nodiscard]] Categories as_binary(const std::vector<std::int32_t>& labels) const;

 private:
  void measure_texts(const std::string& feature);

  const ResultsReader& file_;
  std::string name_;
  Dataset data_;
  bool has_read_texts_ = false;
  std::map<std::string, std::vector<double>> measures_;
  std::map<std::string, Categories> tags_;
};

}  // namespace sweepmap::analysis
