// The rows of one run: which it trains on, which it scores, and their tokens.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/token_file.hpp"
#include "trainer/dev_rows.hpp"
#include "trainer/order.hpp"

namespace sweepmap {

struct ScoringBatch {
  std::size_t set;  // An index into RunSpec::record.
  Rows rows;
};

class RunData {
 public:
  RunData(const Order& order, const KeptWeights& keep);

  [[nodiscard]] std::size_t rows(const std::string& data) const { return tokens_.at(data).rows(); }
  [[nodiscard]] std::size_t tokens(const std::string& data, std::span<const std::int32_t> rows) const;
  [[nodiscard]] PackedTokens pack(const std::string& data, std::span<const std::int32_t> rows) const;
  // Of a training set's rows, as classes of its head.
  [[nodiscard]] std::vector<std::int32_t> classes(std::size_t set, std::span<const std::int32_t> rows) const;
  std::vector<Rows> trained;                 // Of each training set.
  std::map<std::string, Rows> row_lists;     // As rows.h5 holds them.
  std::vector<ScoringBatch> scoring;         // What is predicted after each epoch.
  std::vector<ScoringBatch> scoring_within;  // And for eval_every.
  std::map<std::string, DevRows> dev_sets;   // By hash.

 private:
  void add_scoring(std::size_t set, Rows rows, std::vector<ScoringBatch>& batches) const;

  const Order& order_;
  std::map<std::string, TokenFile> tokens_;
  std::map<std::string, std::vector<std::int32_t>> labels_;
};

}  // namespace sweepmap
