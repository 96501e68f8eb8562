#include "exchange/export/table_writer.hpp"

#include <sys/wait.h>

#include <array>
#include <csignal>

#include "analysis/tables/escape.hpp"
#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/formats/arrow_cells.hpp"

namespace sweepmap::exchange {
namespace {

fs::path with_known_ending(const fs::path& path) {
  if (path.extension() == ".csv" || path.extension() == ".parquet") return path;
  throw InputError("{}: end --out in .parquet or .csv.", path.string());
}

}  // namespace

std::string cell_text(const Column& column, std::size_t row) {
  const auto* texts = std::get_if<Words>(&column);
  return texts != nullptr ? (*texts)[row] : analysis::csv_number(std::get<std::vector<double>>(column)[row]);
}

TableWriter::TableWriter(const fs::path& path, const Words& names, const std::vector<Type>& types)
    : path_(with_known_ending(path)), file_(path) {
  if (path.extension() == ".csv") {
    unwritten_ = analysis::csv_line(names);
    return;
  }
  std::signal(SIGPIPE, SIG_IGN);  // If the writer dies, its status says so.
  const std::string command =
      std::format("exec {} --write {}", shell_word(program_folder() / "sweepmap-arrow"), shell_word(file_.path()));
  // NOLINTNEXTLINE(bugprone-command-processor): both paths are quoted, and a table is too large to pass at once.
  arrow_.reset(::popen(command.c_str(), "we"));
  if (!arrow_) throw std::system_error(errno, std::generic_category(), "cannot start sweepmap-arrow");
  constexpr std::array kinds{arrow_cell::column, arrow_cell::integer_column, arrow_cell::number_column,
                             arrow_cell::boolean_column};
  for (std::size_t i = 0; i < names.size(); ++i)
    unwritten_ += kinds.at(static_cast<std::size_t>(types[i])) + names[i] + '\0';
}

void TableWriter::add(const std::vector<Field>& row) {
  for (const Field& field : row) {
    if (arrow_) {
      unwritten_ += field ? arrow_cell::value : arrow_cell::null;
      if (field) unwritten_.append(*field, 0, field->find('\0'));
      unwritten_ += '\0';
    } else {
      if (field) unwritten_ += analysis::csv_field(*field);
      unwritten_ += &field == &row.back() ? '\n' : ',';
    }
  }
  if (unwritten_.size() >= 1 << 20) flush();
}

void TableWriter::flush() {
  if (arrow_) {
    std::fwrite(unwritten_.data(), 1, unwritten_.size(), arrow_.get());
  } else {
    file_.append(unwritten_);
  }
  unwritten_.clear();
}

void TableWriter::commit() {
  flush();
  const int status = arrow_ ? ::pclose(arrow_.release()) : 0;
  if (WIFEXITED(status) && WEXITSTATUS(status) > arrow_cell::system_error)
    throw std::system_error(WEXITSTATUS(status) - arrow_cell::system_error, std::generic_category(), path_.string());
  if (status != 0) throw std::runtime_error(path_.string() + ": sweepmap-arrow could not write it.");
  file_.commit();
}

}  // namespace sweepmap::exchange
