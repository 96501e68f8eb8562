#include <algorithm>
#include <format>
#include <functional>

#include "analysis/entries/entry.hpp"
#include "analysis/report_folder.hpp"
#include "analysis/scores/summary_steps.hpp"
#include "analysis/tables/caption.hpp"
#include "analysis/tables/data_files.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// The place of each of some dimensions' values, which orders rows and columns.
using Key = std::vector<std::size_t>;

// One of the things that can be said of an entry, in a column of its own.
struct Aspect {
  std::string heading;
  std::function<std::string(const Entry&)> text;  // Empty if there is nothing to say.
};

bool shows_interval(const Item& item) { return has(item.show, "interval") || !item.interval.empty(); }

std::vector<Aspect> aspects_of(const Item& item, bool names_groups) {
  const auto number = [&item](double value, const Entry& entry) {
    return shown_number(value, entry.at.at("metric"), item);
  };
  const auto interval = [=](const Statistics& statistics, const Entry& entry) {
    return std::isnan(statistics.low)
               ? ""
               : std::format("[{}, {}]", number(statistics.low, entry), number(statistics.high, entry));
  };
  std::vector<Aspect> aspects;
  aspects.emplace_back("mean", [&item](const Entry& entry) {
    return mean_and_deviation(entry.statistics, entry.at.at("metric"), item);
  });
  if (names_groups)
    aspects.emplace_back("worst group", [](const Entry& entry) { return join(entry.worst_groups(), " or "); });
  if (has(item.show, "range")) {
    aspects.emplace_back("range", [=](const Entry& entry) {
      const Statistics& all = entry.statistics;
      return all.count < 2 ? "" : number(all.least, entry) + " to " + number(all.most, entry);
    });
  }
  if (shows_interval(item)) {
    aspects.emplace_back("95% interval", [=](const Entry& entry) { return interval(entry.statistics, entry); });
  }
  aspects.emplace_back("difference", [=](const Entry& entry) -> std::string {
    if (!entry.difference) return "";
    const Statistics& paired = entry.difference->paired;
    const bool are_all_paired = paired.count == std::max(entry.samples.size(), entry.baseline->samples.size());
    const std::string pairs = are_all_paired ? "" : " (" + count_of(paired.count, "pair") + ")";
    return std::string(
               trim((paired.mean < 0 ? "" : "+") + number(paired.mean, entry) + " " + interval(paired, entry))) +
           pairs;
  });
  aspects.emplace_back("p", [](const Entry& entry) -> std::string {
    if (!entry.difference) return "";
    // Accuracies are discrete, so a few seeds may differ by the very same amount, and a t-test then says p = 0.
    if (entry.difference->paired.error < 1e-12) return "no spread";
    if (std::isnan(entry.difference->corrected_p)) return "";
    return entry.difference->corrected_p < 0.001 ? "<0.001" : std::format("{:.3f}", entry.difference->corrected_p);
  });
  aspects.emplace_back("published", [](const Entry& entry) -> std::string {
    if (entry.published == nullptr) return "";
    return entry.published->text;
  });
  return aspects;
}

class Layout {
 public:
  Layout(const Summary& summary, const Item& item) : summary_(summary), item_(item) {
    const auto is_known = [&](const std::string& dimension) { return has(summary.dimensions, dimension); };
    std::ranges::copy_if(item.rows, std::back_inserter(down_), is_known);
    std::ranges::copy_if(item.columns, std::back_inserter(across_), is_known);
    for (const std::string& dimension : summary.dimensions) {
      if (has(down_ + across_, dimension)) continue;
      const bool goes_across = has({"dataset", "slice", "metric"}, dimension);
      if (!goes_across && !item.rows.empty() && summary.varies(dimension) &&
          summary.follows_from(dimension, down_ + across_))
        continue;
      const bool is_needed = summary.varies(dimension) || (item.columns.empty() && dimension == "dataset") ||
                             (item.rows.empty() && !goes_across);
      (!is_needed ? unplaced_ : goes_across ? across_ : down_).push_back(dimension);
    }
    if (down_.empty() && item.columns.empty()) {
      down_.push_back(across_.front());
      across_.erase(across_.begin());
    }
    std::set<std::pair<Key, Key>> cells;
    for (const Entry& entry : summary.entries) cells.emplace(key_of(entry, down_), key_of(entry, across_));
    joins_sets_ = cells.size() == summary.entries.size();
    for (const Entry& entry : summary.entries) {
      rows_[key_of(entry, down_)].push_back(&entry);
      columns_[key_of(entry, across_)].push_back(&entry);
    }
  }

  Table make() {
    table_ = {.name = item_.name, .title = item_.heading()};
    table_.rows.resize(rows_.size());
    table_.footer.resize(1);
    add_row_labels();
    for (const auto& [key, entries] : columns_) add_columns(entries);
    place_row_counts();
    even_out_headings();
    if (item_.bold) mark_the_best();
    add_notes();
    return std::move(table_);
  }

 private:
  // Sets of one name share a place, unless two values would then fall into one cell.
  [[nodiscard]] Key key_of(const Entry& entry, const Words& dimensions) const {
    Key key = summary_.place_of(entry, dimensions);
    const auto set = std::ranges::find(dimensions, "dataset");
    if (!joins_sets_ || set == dimensions.end()) return key;
    const Words& sets = summary_.values.at("dataset");
    const auto shown = [&](const std::string& name) { return item_.shown(name); };
    key[set - dimensions.begin()] = std::ranges::find(sets, shown(entry.at.at("dataset")), shown) - sets.begin();
    return key;
  }

  void add_row_labels() {
    for (const std::string& dimension : down_) {
      table_.headings.push_back({item_.shown(dimension)});
      auto row = table_.rows.begin();
      for (const auto& [key, entries] : rows_)
        (row++)->emplace_back(join(headings_of(summary_, item_, dimension, entries.front()->at.at(dimension))));
    }
    if (down_.empty()) {
      table_.headings.push_back({""});
      table_.rows.front().emplace_back();
    }
    table_.text_columns = table_.headings.size();
    table_.footer.front().resize(table_.text_columns);
    table_.footer.front().front().text = "n";
  }

  void add_columns(const std::vector<const Entry*>& entries) {
    Words headings;
    for (const std::string& dimension : across_) {
      Words own = headings_of(summary_, item_, dimension, entries.front()->at.at(dimension));
      if (parse_number(own.front()) && dimension != "slice") own.front() = item_.shown(dimension) + " " + own.front();
      headings = headings + own;
    }
    std::vector<Aspect> aspects = aspects_of(item_, summary_.worst_groups().size() > 1);
    std::erase_if(aspects, [&](const Aspect& aspect) {
      return std::ranges::all_of(entries, [&](const Entry* entry) { return aspect.text(*entry).empty(); });
    });
    for (const Aspect& aspect : aspects) {
      const bool is_mean = &aspect == &aspects.front();
      table_.headings.push_back(headings);
      aspect_headings_[table_.headings.size() - 1] = aspect.heading;
      table_.footer.front().emplace_back(is_mean ? rows_text(entries) : "");
      for (auto& row : table_.rows) row.emplace_back();
      for (const Entry* entry : entries) {
        TableCell& cell = table_.rows[std::distance(rows_.begin(), rows_.find(key_of(*entry, down_)))].back();
        cell.text = aspect.text(*entry);
        if (is_mean) cell.entry = static_cast<int>(entry - summary_.entries.data());
      }
    }
  }

  // n stands under each column, or beside each row if it is the rows that differ in it.
  void place_row_counts() {
    const auto ranges_in = [](const auto& lines) {
      return std::ranges::count_if(lines,
                                   [](auto& line) { return rows_text(line.second).find(' ') != std::string::npos; });
    };
    if (ranges_in(columns_) == 0 || (ranges_in(rows_) > 0 && columns_.size() > 1)) return;
    table_.footer.clear();
    table_.headings.push_back({"n"});
    auto row = table_.rows.begin();
    for (const auto& [key, entries] : rows_) (row++)->emplace_back(rows_text(entries));
  }

  void even_out_headings() {
    std::size_t depth = 1;
    for (const Words& headings : table_.headings) depth = std::max(depth, headings.size());
    const bool has_aspects = table_.has_aspects = aspect_headings_.size() > columns_.size() || across_.empty();
    if (across_.empty()) depth = 0;
    for (std::size_t i = 0; i < table_.headings.size(); ++i) {
      Words& headings = table_.headings[i];
      if (aspect_headings_.contains(i)) {
        headings.resize(depth);
        if (has_aspects) headings.push_back(aspect_headings_.at(i));
      } else {
        headings.insert(headings.begin(), depth + (has_aspects ? 1 : 0) - 1, "");
      }
    }
  }

  // Among the entries that differ only in their axes. What is printed alike is as good.
  void mark_the_best() {
    const auto contest = [](const Entry& entry) {
      return describe(entry.at, {"dataset", "slice", "metric", "epoch", "step"});
    };
    std::map<std::string, std::vector<double>> means;
    for (const Entry& entry : summary_.entries) {
      if (entry.statistics.count > 0) means[contest(entry)].push_back(entry.statistics.mean);
    }
    for (auto& row : table_.rows) {
      for (TableCell& cell : row) {
        if (cell.entry < 0) continue;
        const Entry& entry = summary_.entries[cell.entry];
        const Metric& metric = metric_named(entry.at.at("metric"));
        const std::vector<double>& all = means[contest(entry)];
        if (all.size() < 2 || metric.better == Metric::Better::neither) continue;
        const double best = metric.better == Metric::Better::higher ? std::ranges::max(all) : std::ranges::min(all);
        cell.is_bold =
            shown_number(best, metric.name, item_) == shown_number(entry.statistics.mean, metric.name, item_);
      }
    }
  }

  void add_notes() {
    table_.notes = Words{caption_of(summary_, item_, unplaced_, spread_text(item_)) + " n counts rows."};
    const auto& entries = summary_.entries;
    const bool has_differences =
        std::ranges::any_of(entries, [](const Entry& entry) { return entry.difference.has_value(); });
    const bool has_tests =
        has_differences && (item_.interval == "bootstrap" || std::ranges::any_of(entries, [](const Entry& entry) {
                              return entry.difference && entry.difference->paired.count > 1;
                            }));
    if (has_differences) {
      table_.notes.push_back(std::format("Differences from {} are paired by {}, with {}.",
                                         describe(item_.baseline, summary_.dimensions), join(item_.over),
                                         has_tests
                                             ? "a 95% interval; p is from Student's t, Holm-corrected over the table"
                                             : "too few pairs for an interval"));
    }
    if (has_tests || shows_interval(item_)) table_.notes.push_back(what_intervals_cover(summary_, item_));
    if (item_.bold)
      table_.notes.emplace_back(
          "The best mean of each set, slice and metric is in bold, whether or not it is significantly so.");
    if (!item_.source.empty() && std::ranges::any_of(entries, &Entry::published)) {
      table_.notes.push_back("Published: " + item_.source);
    }
    table_.notes = table_.notes + summary_.notes;
    add_footnotes(table_, summary_);
  }

  const Summary& summary_;
  const Item& item_;
  Words down_, across_, unplaced_;
  std::map<Key, std::vector<const Entry*>> rows_, columns_;
  std::map<std::size_t, std::string> aspect_headings_;  // By column.
  bool joins_sets_ = true;
  Table table_;
};

void write_table(Output& output, const Item& item) {
  const Summary summary = summarize(output.sweep, output.scores, item);
  if (summary.entries.empty()) return output.add_gap(item.name, item.heading(), summary.notes);
  output.folder.write(item.name + ".csv", summary_csv(summary, item));
  output.add_table(Layout(summary, item).make(), &summary, item);
}

}  // namespace

EntryKind table_entry() {
  static const Words more_columns{"range", "interval"};
  const Keys own{
      places_key("rows", &Item::rows, "The dimensions down the table."),
      places_key("columns", &Item::columns, "The dimensions across the table."),
      {"show", schema::one_or_more(schema::choice(more_columns)), "Further columns.", [](auto& list, auto& in) {
         for (const Yaml& name : values_of(list)) in.item.show.push_back(name.choice(more_columns));
       }}};
  return {"table", "A table of means over seeds, under this file name.",
          keys_of_statistics() + own + shared_keys({"digits", "bold", "baseline"}), write_table};
}

}  // namespace sweepmap::analysis
