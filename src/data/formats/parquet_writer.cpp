#include "data/formats/parquet_writer.hpp"

#include <arrow/builder.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>
#include <arrow/util/io_util.h>
#include <parquet/arrow/writer.h>

#include <iostream>

#include "data/formats/arrow_cells.hpp"

namespace sweepmap {
namespace {

constexpr std::int64_t rows_in_group = 1 << 16;

std::shared_ptr<arrow::DataType> type_of_column(char kind) {
  if (kind == arrow_cell::integer_column) return arrow::int64();
  if (kind == arrow_cell::number_column) return arrow::float64();
  return kind == arrow_cell::boolean_column ? arrow::boolean() : arrow::utf8();
}

arrow::Status append_cell(arrow::ArrayBuilder& column, const std::string& cell) {
  if (cell.starts_with(arrow_cell::null)) return column.AppendNull();
  const char* text = cell.c_str() + 1;
  switch (column.type()->id()) {
    case arrow::Type::INT64:
      return static_cast<arrow::Int64Builder&>(column).Append(std::strtoll(text, nullptr, 10));
    case arrow::Type::DOUBLE:
      return static_cast<arrow::DoubleBuilder&>(column).Append(std::strtod(text, nullptr));
    case arrow::Type::BOOL:
      return static_cast<arrow::BooleanBuilder&>(column).Append(*text == '1');
    default:
      return static_cast<arrow::StringBuilder&>(column).Append(text);
  }
}

arrow::Status copy_cells(const char* file) {
  arrow::FieldVector fields;
  std::string cell;
  while (std::cin.peek() != arrow_cell::value && std::cin.peek() != arrow_cell::null &&
         std::getline(std::cin, cell, '\0'))
    fields.push_back(arrow::field(cell.substr(1), type_of_column(cell.front())));
  const auto schema = arrow::schema(fields);
  arrow::MemoryPool* pool = arrow::system_memory_pool();
  const auto properties = parquet::WriterProperties::Builder()
                              .compression(parquet::Compression::SNAPPY)
                              ->max_row_group_length(rows_in_group)
                              ->build();
  ARROW_ASSIGN_OR_RAISE(const auto out, arrow::io::FileOutputStream::Open(file));
  ARROW_ASSIGN_OR_RAISE(const auto writer, parquet::arrow::FileWriter::Open(*schema, pool, out, properties));
  ARROW_ASSIGN_OR_RAISE(const auto builder, arrow::RecordBatchBuilder::Make(schema, pool));
  for (std::int64_t rows = 1; std::cin.peek() != EOF; ++rows) {
    for (int column = 0; column < builder->num_fields(); ++column) {
      if (!std::getline(std::cin, cell, '\0')) return arrow::Status::Invalid("the rows end early");
      ARROW_RETURN_NOT_OK(append_cell(*builder->GetField(column), cell));
    }
    if (rows % rows_in_group != 0 && std::cin.peek() != EOF) continue;
    ARROW_ASSIGN_OR_RAISE(const auto batch, builder->Flush());
    ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(*batch));
  }
  ARROW_RETURN_NOT_OK(writer->Close());
  return out->Close();
}

}  // namespace

int write_parquet(const char* file) {
  std::ios::sync_with_stdio(false);
  const arrow::Status status = copy_cells(file);
  if (const int cause = arrow::internal::ErrnoFromStatus(status); cause > 0) return arrow_cell::system_error + cause;
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

}  // namespace sweepmap
