#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>

#include "common/bytes.hpp"
#include "common/error.hpp"
#include "common/strings.hpp"
#include "outputs/output_file.hpp"

namespace sweepmap {
namespace {

template <typename T>
double number_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double half_at(const char* bytes) { return from_half(static_cast<std::uint16_t>(number_at<std::uint16_t>(bytes))); }

// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (5, 3), }
std::string_view header_value(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t start = header.find(open, header.find(':', header.find(key)));
  const std::size_t end = start == header.npos ? start : header.find(close, start + 1);
  return end == header.npos ? "" : header.substr(start + 1, end - start - 1);
}

}  // namespace

OutputFile read_npy(const fs::path& path, std::string_view bytes) {
  const auto require_bytes = [&](bool has_them) {
    if (!has_them) throw InputError("{}: its size does not fit its header. Save one array in it again.", path.string());
  };
  require_bytes(bytes.size() >= 12);
  const bool is_first_version = bytes[6] == 1;
  const auto length = static_cast<std::size_t>(is_first_version ? number_at<std::uint16_t>(&bytes[8])
                                                                : number_at<std::uint32_t>(&bytes[8]));
  bytes.remove_prefix(is_first_version ? 10 : 12);
  require_bytes(bytes.size() >= length);
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);

  static const std::map<std::string_view, double (*)(const char*)> readers{{"<f2", half_at},
                                                                           {"<f4", number_at<float>},
                                                                           {"<f8", number_at<double>},
                                                                           {"|b1", number_at<std::uint8_t>},
                                                                           {"|u1", number_at<std::uint8_t>},
                                                                           {"|i1", number_at<std::int8_t>},
                                                                           {"<i2", number_at<std::int16_t>},
                                                                           {"<i4", number_at<std::int32_t>},
                                                                           {"<i8", number_at<std::int64_t>}};
  const std::string_view type = header_value(header, "descr", '\'', '\'');
  if (!readers.contains(type)) {
    throw InputError("{}: holds neither floats nor integers. Save logits with .astype('float32'), or labels as text.",
                     path.string());
  }
  const std::string_view written_shape = header_value(header, "shape", '(', ')');
  std::vector<double> shape;
  for (const std::string_view size : split(written_shape, ',')) {
    if (!trim(size).empty()) shape.push_back(std::floor(parse_number(trim(size)).value_or(0)));
  }
  if (shape.empty() || shape.size() > 2 || shape.front() < 1 || shape.back() < 1) {
    throw InputError("{}: has the shape ({}), and must be (rows, classes), or (rows,) for labels.", path.string(),
                     written_shape);
  }
  const std::size_t item = type.back() - '0';
  const double columns = shape.size() == 1 ? 1 : shape[1];
  require_bytes(shape[0] * columns * static_cast<double>(item) == static_cast<double>(bytes.size()));

  OutputFile file{.path = path, .records = static_cast<std::size_t>(shape[0])};
  const auto width = static_cast<std::size_t>(columns);
  const bool is_by_column = header.find("True") != header.npos;
  const auto read = readers.at(type);
  for (std::size_t row = 0; row < file.records; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      const double value = read(&bytes[item * (is_by_column ? column * file.records + row : row * width + column)]);
      if (width == 1) file.predicted.push_back(std::format("{}", value));
      if (width > 1) file.scores.push_back(static_cast<float>(value));
    }
  }
  return file;
}

}  // namespace sweepmap
