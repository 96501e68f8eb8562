find_package(PkgConfig REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8>=10.45)
sweepmap_library(text
  SOURCES added_tokens.cpp basic_tokens.cpp bert_text.cpp byte_pairs.cpp byte_words.cpp punkt.cpp python_text.cpp
          spec.cpp tokenizer.cpp tokenizer_config.cpp tokenizer_json.cpp treebank.cpp unicode.cpp vocabulary_files.cpp
          word_pieces.cpp
  PRIVATE sweepmap::common nlohmann_json::nlohmann_json PkgConfig::UTF8PROC PkgConfig::PCRE2)
