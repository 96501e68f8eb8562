// A dataset of a results file. Its texts are read only when they are asked for.
#pragma once

#include <string>
#include <utility>

#include "data/features.hpp"
#include "store/results_reader.hpp"

namespace sweepmap::analysis {

class Examples : public Features {
 public:
  Examples(const ResultsReader& file, std::string name)
      : Features(dataset_, [this] { with_texts(); }),
        file_(file),
        name_(std::move(name)),
        dataset_(file.dataset(name_)) {}
  Examples(const Examples&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t size() const { return dataset_.size(); }
  [[nodiscard]] const LabelSet& labels() const { return dataset_.labels; }
  [[nodiscard]] const std::vector<std::int32_t>& gold() const { return dataset_.label; }
  [[nodiscard]] const std::string& sha256() const { return dataset_.sha256; }
  [[nodiscard]] const Dataset& data() const { return dataset_; }
  // Another file may know more of the same rows.
  void add_columns(Dataset other) { dataset_.columns.merge(other.columns); }
  // With the ids and texts, if the file has them.
  const Dataset& with_texts() {
    if (!std::exchange(has_read_texts_, true)) file_.add_texts(name_, dataset_);
    return dataset_;
  }

 private:
  const ResultsReader& file_;
  std::string name_;
  Dataset dataset_;
  bool has_read_texts_ = false;
};

}  // namespace sweepmap::analysis
