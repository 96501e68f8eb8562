#include "data/paws_qqp/rebuild.hpp"

#include <charconv>
#include <unordered_map>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "data/paws_qqp/tab_rows.hpp"
#include "text/punkt.hpp"
#include "text/python_text.hpp"
#include "text/treebank.hpp"

namespace sweepmap {
namespace {

std::size_t whole_number_in(std::string_view text) {
  text = trim(text);
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) throw InputError("'{:.40}' is not a number", text);
  return number;
}

// Quora's questions by id. Only those that the index names are tokenised.
class QuoraQuestions {
 public:
  struct Question {
    std::string text;
    std::vector<std::string> tokens;
  };

  explicit QuoraQuestions(const PawsQqpFiles& files) : punkt_(read_punkt_model(files.punkt)) {
    read_tab_rows(files.questions, {"id", "qid1", "qid2", "question1", "question2", "is_duplicate"},
                  [&](const std::vector<std::string>& fields) {
                    // The first text of an id counts.
                    questions_.try_emplace(whole_number_in(fields[1]), Question{.text = fields[3]});
                    questions_.try_emplace(whole_number_in(fields[2]), Question{.text = fields[4]});
                  });
  }

  const Question& at(std::size_t id) {
    const auto found = questions_.find(id);
    if (found == questions_.end()) throw InputError("Quora's release has no question {}", id);
    Question& question = found->second;
    if (!question.tokens.empty()) return question;
    const std::u32string text = python_text::decode(question.text);
    for (const std::u32string_view sentence : split_sentences(text, punkt_)) {
      for (std::string& token : treebank_tokens(sentence)) question.tokens.push_back(std::move(token));
    }
    return question;
  }

 private:
  PunktModel punkt_;
  std::unordered_map<std::size_t, Question> questions_;
};

struct TokenPlace {
  std::size_t question, position;
};

// "3" is a token of the sentence's own question, and "(811,3)" one of question 811.
TokenPlace read_token_place(std::string_view text, std::size_t own_question) {
  if (!text.starts_with('(')) return {own_question, whole_number_in(text)};
  const auto numbers = split(text.substr(1, text.size() - 2), ',');
  if (!text.ends_with(')') || numbers.size() != 2) throw InputError("'{:.40}' is not a token's position", text);
  return {whole_number_in(numbers[0]), whole_number_in(numbers[1])};
}

// Slashes part the words, and colons the tokens that are joined into one word.
std::string rebuild_sentence(std::string_view places, std::size_t own_question, QuoraQuestions& questions,
                             RebuiltRow& row) {
  std::vector<std::string> words;
  for (const std::string_view word : split(places, '/')) {
    words.emplace_back();
    for (const std::string_view part : split(word, ':')) {
      const TokenPlace place = read_token_place(part, own_question);
      const auto& [text, tokens] = questions.at(place.question);
      if (place.position >= tokens.size()) {
        throw InputError("question {} has {}, so none at position {}", place.question, count_of(tokens.size(), "token"),
                         place.position);
      }
      words.back() += tokens[place.position];
      row.depends_on_nltk_version |= text.find_first_of("'`") != text.npos || text.find("„") != text.npos;
    }
  }
  return join(words, " ");
}

}  // namespace

std::vector<RebuiltRow> rebuild_paws_qqp(const PawsQqpFiles& files) {
  QuoraQuestions questions(files);
  std::vector<RebuiltRow> rows;
  read_tab_rows(files.index, {"id", "qid1", "sentence1", "qid2", "sentence2", "label"},
                [&](const std::vector<std::string>& fields) {
                  RebuiltRow row{.id = fields[0], .label = fields[5]};
                  row.sentence1 = rebuild_sentence(fields[2], whole_number_in(fields[1]), questions, row);
                  row.sentence2 = rebuild_sentence(fields[4], whole_number_in(fields[3]), questions, row);
                  rows.push_back(std::move(row));
                });
  return rows;
}

std::string rebuilt_file_text(const std::vector<RebuiltRow>& rows) {
  std::string text = "id\tsentence1\tsentence2\tlabel\n";
  for (const RebuiltRow& row : rows) text += join({row.id, row.sentence1, row.sentence2, row.label}, "\t") + '\n';
  return text;
}

}  // namespace sweepmap
