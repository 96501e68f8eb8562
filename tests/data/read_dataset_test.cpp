#include "data/read_dataset.hpp"

#include <zlib.h>

#include "tests/support/scratch.hpp"

namespace sweepmap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

const std::string header = "premise\thypothesis\tlabel\n";
const std::string two_rows = header + "A\tB\tentailment\nC\tD\tneutral\n";

class Reading : public testing::Test {
 protected:
  ReadDataset read(const std::string& bytes, DatasetSource source = {}) {
    source.name = "mine";
    source.origin = "job.yaml:3";
    source.paths = {scratch.write("train.tsv", bytes)};
    return read_dataset(source);
  }
  std::string error(const std::string& bytes, const DatasetSource& source = {}) {
    return refusal([&] { read(bytes, source); });
  }
  std::string gzipped(const std::string& text) {
    const fs::path path = scratch.path() / "packed";
    gzFile file = gzopen(path.c_str(), "wb");
    gzputs(file, text.c_str());
    gzclose(file);
    return read_file(path);
  }

  Scratch scratch;
};

auto says(const std::string& text) { return testing::Property(&Remark::warning, HasSubstr(text)); }

Texts label_names(const Dataset& dataset) {
  Texts names;
  for (const int label : dataset.label) names.push_back(label == unlabelled ? "" : dataset.labels.names[label]);
  return names;
}

TEST_F(Reading, AQuoteIsAnOrdinaryCharacter) {
  const Dataset data = read(header + "\"Stop now\tHe spoke.\tneutral\nA\tB\"\tentailment\nC\tD\tneutral\n").dataset;
  EXPECT_THAT(data.text_a, ElementsAre("\"Stop now", "A", "C"));
  EXPECT_THAT(data.text_b, ElementsAre("He spoke.", "B\"", "D"));
}

TEST_F(Reading, ABrokenRecordIsAnErrorOrIsSkippedAndCountedOnRequest) {
  const std::string qqp =
      "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n0\t1\t2\tA?\tB?\t1\n1\t3\t4\tWhy\nnot?\tC?\t0\n"
      "2\t5\t6\tD?\tE?\t0\n";
  EXPECT_THAT(error(qqp), HasSubstr("train.tsv:3: 4 fields, but the header has 6. A text may hold a line break"));
  const ReadDataset skipped = read(qqp, {.skip_bad_rows = true});
  EXPECT_THAT(skipped.dataset.id, ElementsAre("0", "2"));
  EXPECT_EQ(skipped.skipped_rows, 2);
  EXPECT_THAT(skipped.remarks, ElementsAre(says("skipped 2 malformed lines")));
}

TEST_F(Reading, GlueSnliRowsWiderThanTheHeaderEndInTheGoldLabel) {
  const Dataset data = read(
                           "sentence1\tsentence2\tlabel1\tgold_label\nA\tB\tneutral\tneutral\n"
                           "C\tD\tneutral\tneutral\tentailment\tentailment\tentailment\tentailment\n")
                           .dataset;
  EXPECT_THAT(label_names(data), ElementsAre("neutral", "entailment"));
}

TEST_F(Reading, OtherRowsWiderThanTheHeaderAreRefused) {
  EXPECT_THAT(error(two_rows + "E\tF\tG\tneutral\n"), HasSubstr("train.tsv:4: 4 fields, but the header has 3"));
}

TEST_F(Reading, WordsForNothingAreText) {
  const Dataset data = read(header + "null\tn/a\tneutral\nNA\t\tneutral\nNone\tnan\tentailment\n").dataset;
  EXPECT_THAT(data.text_a, ElementsAre("null", "NA", "None"));
  EXPECT_THAT(data.text_b, ElementsAre("n/a", "", "nan"));
}

TEST_F(Reading, RowsWithoutAGoldLabelAreKeptAsUnlabelled) {
  const Dataset data = read(two_rows + "E\tF\t-\nG\tH\t-1\nI\tJ\t\n").dataset;
  EXPECT_THAT(label_names(data), ElementsAre("entailment", "neutral", "", "", ""));
  EXPECT_THAT(data.labels.names, ElementsAre("entailment", "neutral"));
  EXPECT_THAT(data.labelled_rows(), ElementsAre(0, 1));
}

TEST_F(Reading, RemarksOnAShortFile) {
  EXPECT_THAT(read(header + "A\tB\tneutral\n", {.rows = 2}).remarks, ElementsAre(says("1 row, but mine has 2")));
  EXPECT_THAT(read(two_rows + "E\tF\t-\n", {.rows = 2}).remarks, IsEmpty());
}

TEST_F(Reading, CsvQuotingIsUndoneWhateverTheColumnsAreCalled) {
  const std::string text = R"("Say ""no""")";
  const std::string row = text + "\tB\t0\n";
  EXPECT_THAT(read(header + row).dataset.text_a, ElementsAre("Say \"no\""));
  const std::string qqp = "question1\tquestion2\tis_duplicate\n" + row;
  EXPECT_THAT(read(qqp).dataset.text_a, ElementsAre("Say \"no\""));
  EXPECT_THAT(read(qqp, {.quoting = "none"}).dataset.text_a, ElementsAre(text));
  const ReadDataset mixed = read(header + row + "A 5\" nail\tB\t1\n");
  EXPECT_THAT(mixed.dataset.text_a, ElementsAre(text, "A 5\" nail"));
  EXPECT_THAT(mixed.remarks, ElementsAre(says("train.tsv:2: a text looks like CSV quoting")));
}

TEST_F(Reading, WarnsWhenNoColumnOfLabelsIsFound) {
  const std::string text = "premise\thypothesis\tverdict\nA\tB\tyes\n";
  EXPECT_THAT(read(text).remarks, ElementsAre(says("no column of labels among premise, hypothesis, verdict")));
  EXPECT_THAT(read(header + "A\tB\t\n").remarks, ElementsAre(says("no row has a label")));
  EXPECT_THAT(read(text, {.label = "none"}).remarks, IsEmpty());
  EXPECT_THAT(label_names(read(text, {.label = "verdict"}).dataset), ElementsAre("yes"));
}

TEST_F(Reading, TheHashIsOfTextsAndLabelsHoweverTheyAreWritten) {
  const std::string hash = read(two_rows).dataset.sha256;
  for (const std::string& same : {
           gzipped(two_rows),
           std::string("\xEF\xBB\xBFpremise\thypothesis\tlabel\r\nA\tB\tentailment\r\n\r\nC\tD\tneutral"),
           std::string("Gold_Label\tgenre\tSentence2\tSentence1\nENTAILMENT\tx\tB\tA\n neutral \ty\tD\tC\n"),
       }) {
    EXPECT_EQ(read(same).dataset.sha256, hash);
  }
  EXPECT_EQ(read("A\tB\t1.0\nC\tD\t0\n",
                 {.header = {"premise", "hypothesis", "label"}, .labels = {{"0", "neutral"}, {"1", "entailment"}}})
                .dataset.sha256,
            hash);
  EXPECT_NE(read(header + "A\tB\tneutral\nC\tD\tentailment\n").dataset.sha256, hash);
  EXPECT_NE(read(header + "AB\t\tentailment\nC\tD\tneutral\n").dataset.sha256, hash);
}

TEST_F(Reading, EachMistakeIsReportedWithFileLineAndCause) {
  const std::string packed = gzipped(two_rows);
  EXPECT_THAT(error(""), HasSubstr("train.tsv: the file is empty"));
  EXPECT_THAT(error(header), HasSubstr("train.tsv: there are no rows"));
  EXPECT_THAT(error("x\ty\tlabel\nA\tB\t1\n"), HasSubstr("train.tsv:1: cannot tell which of the columns x, y, label"));
  EXPECT_THAT(error("label\t" + two_rows), HasSubstr("train.tsv:1: two columns are called 'label'"));
  EXPECT_THAT(error(two_rows, {.text_a = "premis"}), HasSubstr("did you mean 'premise'?"));
  EXPECT_THAT(error(two_rows + "caf\xE9\tB\tneutral\n"), HasSubstr("train.tsv:4: byte 4 is not UTF-8"));
  EXPECT_THAT(error(two_rows + "E\tF\tnuetral\n"), HasSubstr("train.tsv:4: unknown label 'nuetral'"));
  EXPECT_THAT(error(two_rows + header), HasSubstr("train.tsv:4: the header again"));
  EXPECT_THAT(error(header + "A\tB\t2\n", {.labels = {{"0", "no"}, {"1", "yes"}}}),
              HasSubstr("train.tsv:2: label '2' is not one of 0, 1"));
  EXPECT_THAT(error(two_rows, {.positive = "same"}), HasSubstr("job.yaml:3: positive is 'same'"));
  EXPECT_THAT(error(packed.substr(0, packed.size() - 5)), HasSubstr("train.tsv: the gzip data is cut short"));
  EXPECT_THAT(error("id\tqid1\tsentence1\tqid2\tsentence2\tlabel\n1\t7\t0/1/2\t7\t2/(9,1)/0\t0\n"),
              HasSubstr("train.tsv: holds word positions, not text"));
}

TEST_F(Reading, TaskAndPositiveLabelComeFromWellKnownNames) {
  const auto task_of = [&](const std::string& bytes, const DatasetSource& source = {}) {
    const LabelSet labels = read(bytes, source).dataset.labels;
    return labels.task + " " + labels.positive;
  };
  EXPECT_EQ(task_of(two_rows), "nli entailment");
  EXPECT_EQ(task_of(header + "A\tB\tnon-entailment\n"), "nli entailment");
  EXPECT_EQ(task_of("question1\tquestion2\tis_duplicate\nA\tB\t0\n"), "paraphrase 1");
  EXPECT_EQ(task_of(header + "A\tB\t0\nC\tD\t1\n"), "other ");
  EXPECT_EQ(task_of(header + "A\tB\t0\n", {.labels = {{"0", "x"}, {"1", "y"}}, .task = "paraphrase", .positive = "1"}),
            "paraphrase y");
}

TEST_F(Reading, AColumnOfFreeTextIsNotKept) {
  std::string text = "premise\thypothesis\tlabel\tgenre\tnote\n";
  for (int row = 0; row < 1100; ++row) text += std::format("A\tB\tneutral\t{:x<70}\t{:x<70}\n", row % 10, row);
  EXPECT_THAT(read(text).dataset.columns, ElementsAre(testing::Key("genre")));
}

TEST_F(Reading, KeepsColumnsParseHeightsAndSideFiles) {
  const std::string text = "premise\thypothesis\tlabel\tgenre\tnote\tsentence1_parse\nA\tB\tneutral\tfiction\t" +
                           std::string(100, 'x') + "\t(ROOT (S (NP (N A)) (VP v)))\n";
  const auto columns = read(text, {.side_files = {{"depth", scratch.write("depth.txt", "7\n")}}}).dataset.columns;
  const std::map<std::string, Column> expected{{"genre", Texts{"fiction"}},
                                               {"note", Texts{std::string(100, 'x')}},
                                               {"parse_height", std::vector{4.0}},
                                               {"depth", std::vector{7.0}}};
  EXPECT_EQ(columns, expected);
  EXPECT_THAT(error(text, {.side_files = {{"depth", scratch.write("depth.txt", "depth\n7\n")}}}),
              HasSubstr("depth.txt: 2 lines, but its dataset has 1 row"));
}

}  // namespace
}  // namespace sweepmap
