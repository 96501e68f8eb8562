#include "analysis/report.hpp"

#include <algorithm>
#include <ostream>

#include "analysis/figures/renderer.hpp"
#include "analysis/page.hpp"
#include "analysis/report_folder.hpp"
#include "analysis/scores/remarks.hpp"
#include "analysis/tables/error_files.hpp"
#include "analysis/tables/escape.hpp"
#include "analysis/tables/map_files.hpp"
#include "analysis/tables/metrics_csv.hpp"
#include "analysis/tables/overview.hpp"
#include "analysis/tables/summary_csv.hpp"
#include "analysis/tables/table_layout.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

std::optional<Yaml> from_stored_job(const Sweep& sweep, const std::string& key) {
  return sweep.files().front().section(key);
}

std::string title_of(const Sweep& sweep) {
  Words names;
  for (const ResultsFile& file : sweep.files()) names.push_back(file.name);
  const std::optional<Yaml> name = from_stored_job(sweep, "name");
  return names.size() > 1 ? join(names) : name ? name->text() : "Report";
}

// The job's own report keeps its name as the job is edited. Further questions, and other results, have their own.
std::string name_of_report(const Sweep& sweep, const fs::path& questions) {
  const std::optional<Yaml> stored = from_stored_job(sweep, "name");
  const std::string job = stored ? stored->text() : "results";
  const std::string file = sweep.files().front().reader.path().stem();
  std::string name = sweep.files().size() > 1 ? title_of(sweep) : file == "results" ? job : file;
  if (!questions.empty()) {
    const std::vector<YamlEntry> sections = Yaml::load(questions).entries();
    const auto named = std::ranges::find(sections, "name", &YamlEntry::key);
    const bool has_name = (named == sections.end() ? questions.stem().string() : named->value.text()) == job;
    const bool is_the_job =
        has_name && std::ranges::any_of(sections, [](auto& section) { return section.key != "report"; });
    if (!is_the_job) name += "-" + questions.stem().string();
  }
  return safe_file_name(name).substr(0, 60);
}

// "25 runs: 23 done, 2 failed."
std::string progress_of(const Sweep& sweep) {
  std::map<std::string, int> counts;
  for (const auto& [id, run] : sweep.runs()) ++counts[state_of(run)];
  Words parts;
  for (const auto& [state, count] : counts) parts.push_back(std::to_string(count) + " " + state);
  return count_of(sweep.runs().size(), "run") + ": " + join(parts) + ".";
}

class Reporter {
 public:
  Reporter(Sweep& sweep, const Declaration& declaration, ReportFolder& folder, std::ostream& terminal)
      : sweep_(sweep), declaration_(declaration), scores_(sweep, declaration), folder_(folder), terminal_(terminal) {}

  void write() {
    write_metrics_csv(folder_.claim("metrics.csv"), sweep_, scores_, declaration_.defaults);
    for (const Item& item : declaration_.items) add(item);
    Words notes{progress_of(sweep_)};
    const std::string javascript = figures_.empty() ? "" : render_figures(notes);
    folder_.write("index.html", page_.html(title_of(sweep_), sweep_, notes, javascript));
  }

 private:
  void add(const Item& item) {
    if (item.kind == Kind::overview) return add_plain_table(overview_table(sweep_, item), item);
    if (item.kind == Kind::roles) return add_plain_table(roles_table(sweep_, item), item);
    if (item.kind == Kind::scatter) return add_figure(scatter_figure(sweep_, scores_, item));
    if (item.kind != Kind::map && item.kind != Kind::correlation) return add_summary(item);
    std::vector<Condition> conditions = conditions_of(sweep_, scores_, item);
    if (conditions.empty()) add_gap(item.name, item.heading(), note_unknown_names(sweep_, item));
    for (Condition& condition : conditions) {
      condition.notes = note_unknown_names(sweep_, item) + condition.notes;
      if (item.kind == Kind::map) add_map(condition, item);
      if (item.kind == Kind::correlation) add_trends(condition, item);
    }
  }

  void add_plain_table(const Table& table, const Item& item) {
    if (table.rows.empty()) return add_gap(item.name, item.heading(), note_unknown_names(sweep_, item));
    folder_.write(item.name + ".csv", csv_table(table));
    add_table(table, nullptr, item);
  }

  void add_summary(const Item& item) {
    const Summary summary = summarize(sweep_, scores_, item);
    const auto has_value = [](const Entry& entry) { return entry.statistics.count > 0; };
    if (item.kind == Kind::table ? summary.entries.empty() : std::ranges::none_of(summary.entries, has_value)) {
      return add_gap(item.name, item.heading(), summary.notes);
    }
    if (item.kind == Kind::errors) return add_errors(summary, item);
    if (item.kind == Kind::reliability) return add_figure(reliability_figure(summary, scores_, item));
    folder_.write(item.name + ".csv", summary_csv(summary, item));
    if (item.kind == Kind::table) return add_table(lay_out_table(summary, item), &summary, item);
    add_figure(summary_figure(summary, item));
  }

  void add_errors(const Summary& summary, const Item& item) {
    const ErrorFiles files(sweep_, summary, item, find_errors(sweep_, scores_, summary));
    files.write_rows_csv(folder_.claim(item.name + ".csv"));
    add_table(files.counts(), &summary, item);
    page_.add_error_rows(json_text(files.for_page()));
    folder_.write(item.name + ".confusion.csv", files.confusion_csv());
    add_table(files.confusion(), nullptr, item);
  }

  void add_map(const Condition& condition, const Item& item) {
    const DataMap map = make_data_map(sweep_, condition, item);
    if (map.sets.empty()) return add_gap(condition.name, condition.title, condition.notes + map.notes);
    write_map_files(folder_.claim(condition.name + ".csv"), folder_.claim(condition.name + ".h5"), sweep_, map);
    add_figure(map_figure(sweep_, condition, map, item));
  }

  void add_trends(const Condition& condition, const Item& item) {
    const Trends trends = find_trends(sweep_, condition, item);
    if (!trends.points.empty()) folder_.write(condition.name + ".csv", trends_csv(trends, item));
    if (std::ranges::none_of(trends.points, [](const TrendPoint& point) { return point.correlation.count > 0; })) {
      return add_gap(condition.name, condition.title, condition.notes + trends.notes);
    }
    add_figure(trend_figure(condition, trends, item));
  }

  void add_table(const Table& table, const Summary* summary, const Item& item) {
    folder_.write(table.name + ".md", markdown_table(table));
    folder_.write(table.name + ".tex", latex_table(table));
    page_.add_table(table, summary, item);
    terminal_ << terminal_table(table) << '\n' << std::flush;
  }

  void add_figure(const Figure& figure) {
    if (figure.spec.empty()) return add_gap(figure.name, figure.title, figure.notes);
    folder_.write(figure.name + ".vl.json", figure.spec);
    if (!figure.csv.empty()) folder_.write(figure.name + ".csv", figure.csv);
    std::string markdown;
    std::string latex;
    for (const std::string& note : figure.notes) {
      markdown += markdown_text(note) + "\n";
      latex += latex_text(note) + "\n";
    }
    folder_.write(figure.name + ".caption.md", markdown);
    folder_.write(figure.name + ".caption.tex", latex);
    page_.add_figure(figure);
    figures_.push_back(figure.name);
  }

  void add_gap(const std::string& name, const std::string& title, const Words& reasons) {
    const Words notes = Words{"Nothing to show."} + reasons;
    page_.add_gap(name, title, notes);
    terminal_ << name << ": " << one_line(join(notes, " ")) << "\n\n";
  }

  std::string render_figures(Words& notes) {
    // An earlier picture must not stand beside the new spec if the new one cannot be made.
    for (const std::string& name : figures_) {
      for (const char* format : {".svg", ".pdf", ".png"}) folder_.claim(name + format);
    }
    const Rendering rendering = render(folder_.draft(), figures_);
    terminal_ << "Figures: " << join(figures_) << '\n';
    for (const std::string& problem : rendering.problems) terminal_ << one_line(problem) << '\n';
    notes = notes + rendering.problems;
    return rendering.javascript;
  }

  Sweep& sweep_;
  const Declaration& declaration_;
  Scores scores_;
  ReportFolder& folder_;
  std::ostream& terminal_;
  Page page_;
  Words figures_;
};

}  // namespace

Yaml report_section(const fs::path& job) {
  for (const YamlEntry& entry : Yaml::load(job).entries()) {
    if (entry.key == "report") return entry.value;
  }
  return Yaml::parse("[]", job.string());
}

Declaration declaration_of(const Sweep& sweep, const std::optional<Yaml>& replacement) {
  const auto stored = [&] { return read_declaration(from_stored_job(sweep, "report").value_or(Yaml::parse("", ""))); };
  if (!replacement) return stored();
  Declaration declaration = read_declaration(*replacement);
  if (declaration.groups.empty()) declaration.groups = stored().groups;
  return declaration;
}

Words write_report(const ReportRequest& request, std::ostream& terminal) {
  Sweep sweep(request.results);
  const Declaration declaration =
      declaration_of(sweep, request.job.empty() ? std::nullopt : std::optional(report_section(request.job)));
  ReportFolder folder(request.out, name_of_report(sweep, request.job), request.results.front());
  Reporter(sweep, declaration, folder, terminal).write();
  return folder.commit();
}

}  // namespace sweepmap::analysis
