// index.html: one file that asks the network for nothing.
#pragma once

#include <string>

#include "analysis/figures/vega.hpp"
#include "analysis/tables/table.hpp"

namespace sweepmap::analysis {

class Page {
 public:
  // With a summary, each mean leads to its runs.
  void add_table(const Table& table, const Summary* summary, const Item& item);
  void add_figure(const Figure& figure);
  // As ErrorFiles gives them.
  void add_error_rows(const std::string& json);
  void add_gap(const std::string& name, const std::string& title, const Words& reasons);

  // `javascript` is Vega's; without it the figures stay blank, and `notes` should say why.
  [[nodiscard]] std::string html(const std::string& title, const Sweep& sweep, const Words& notes,
                                 const std::string& javascript) const;

 private:
  void add_heading(const std::string& name, const std::string& title);

  std::string contents_, body_;
};

}  // namespace sweepmap::analysis
