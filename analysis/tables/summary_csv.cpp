#include "analysis/tables/summary_csv.hpp"

#include <format>

#include "analysis/tables/escape.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {

std::string summary_csv(const Summary& summary, const Item& item) {
  std::string text = csv_line(summary.dimensions + Words{"mean",
                                                         "std",
                                                         "runs",
                                                         "min",
                                                         "max",
                                                         "low",
                                                         "high",
                                                         "n",
                                                         "difference",
                                                         "difference_low",
                                                         "difference_high",
                                                         "pairs",
                                                         "p",
                                                         "p_holm",
                                                         "published",
                                                         "remark",
                                                         "worst_group",
                                                         "se",
                                                         "se_seeds",
                                                         "se_rows",
                                                         "difference_se",
                                                         "best_of"});
  for (const Entry& entry : summary.entries) {
    Words fields;
    for (const std::string& dimension : summary.dimensions) fields.push_back(entry.at.at(dimension));
    const Statistics& all = entry.statistics;
    const Difference difference = entry.difference.value_or(Difference());
    const Statistics& paired = difference.paired;
    const double unit = in_shown_unit(1, entry.at.at("metric"));
    for (const double value :
         {all.mean, deviation_of(all, item), static_cast<double>(all.count), all.least, all.most, all.low, all.high}) {
      fields.push_back(csv_number(value));
    }
    fields.push_back(std::to_string(entry.least_rows));
    for (const double value :
         {paired.mean, paired.low, paired.high, entry.difference ? static_cast<double>(paired.count) : NAN, paired.p,
          difference.corrected_p}) {
      fields.push_back(csv_number(value));
    }
    fields.push_back(entry.published == nullptr ? "" : std::format("{:.12g}", entry.published->value / unit));
    fields.push_back(entry.caveat.text());
    fields.push_back(join(entry.worst_groups(), " or "));
    for (const double value : {all.error, all.error_of_seeds, all.error_of_rows, paired.error})
      fields.push_back(csv_number(value));
    fields.push_back(describe(entry.samples.front().cell->axes, item.best_of));
    text += csv_line(fields);
  }
  return text;
}

}  // namespace sweepmap::analysis
