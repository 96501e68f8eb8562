#include "analysis/report.hpp"

#include <ostream>

#include "analysis/metrics_csv.hpp"
#include "analysis/table_layout.hpp"

namespace sweepmap::analysis {
namespace {

Yaml stored_report(const Sweep& sweep) {
  const std::string origin = sweep.file().path().string() + " (its job)";
  for (const YamlEntry& entry : Yaml::parse(sweep.file().job(), origin).named("the job").entries()) {
    if (entry.key == "report") return entry.value;
  }
  return Yaml::parse("", origin);
}

}  // namespace

void write_report(const ReportRequest& request, std::ostream& terminal) {
  Sweep sweep(request.results);
  const Declaration declaration = read_declaration(request.report ? *request.report : stored_report(sweep));
  Scores scores(sweep, declaration);
  write_metrics_csv(request.out / "metrics.csv", sweep, scores, declaration.defaults.select);
  for (const Item& item : declaration.items) {
    if (item.kind != Kind::table) continue;
    const Summary summary = summarize(sweep, scores, item);
    if (summary.entries.empty()) continue;
    const Table table = lay_out_table(summary, item);
    write_file(request.out / (item.name + ".csv"), summary_csv(summary, item));
    write_file(request.out / (item.name + ".md"), markdown_table(table));
    write_file(request.out / (item.name + ".tex"), latex_table(table));
    terminal << terminal_table(table) << '\n';
  }
}

void check_report(const Yaml& report, const std::vector<std::string>& axes, const std::vector<std::string>& datasets) {
  read_declaration(report, Vocabulary{axes, datasets});
}

}  // namespace sweepmap::analysis
