#include "data/paws_qqp/tab_rows.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

// Leaves `rest` at the tab or line end after the field.
std::string take_tab_field(std::string_view& rest) {
  std::string field;
  const auto take_until = [&](std::string_view stops) {
    const std::size_t length = std::min(rest.find_first_of(stops), rest.size());
    field += rest.substr(0, length);
    rest.remove_prefix(length);
  };
  while (rest.starts_with('"')) {
    rest.remove_prefix(1);
    take_until("\"");
    if (!rest.empty()) rest.remove_prefix(1);
    if (rest.starts_with('"')) field += '"';
  }
  take_until("\t\r\n");
  return field;
}

std::vector<std::string> take_tab_row(std::string_view& rest) {
  std::vector<std::string> fields{take_tab_field(rest)};
  while (rest.starts_with('\t')) {
    rest.remove_prefix(1);
    fields.push_back(take_tab_field(rest));
  }
  rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
  return fields;
}

}  // namespace

void read_tab_rows(const fs::path& file, const std::vector<std::string>& header,
                   const std::function<void(const std::vector<std::string>&)>& take) {
  const MappedFile mapped(file);
  std::string_view rest = mapped.bytes();
  if (take_tab_row(rest) != header) throw InputError("{}:1: the columns are not {}", file.string(), join(header));
  while (!rest.empty()) {
    const std::string_view before = mapped.bytes().substr(0, mapped.bytes().size() - rest.size());
    try {
      const std::vector<std::string> fields = take_tab_row(rest);
      if (fields.size() != header.size()) {
        throw InputError("{}, but the header has {}", count_of(fields.size(), "field"), header.size());
      }
      take(fields);
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", file.string(), std::ranges::count(before, '\n') + 1, error.what());
    }
  }
}

}  // namespace sweepmap
