#include "settings/setting_table.hpp"

#include <algorithm>

#include "common/strings.hpp"

namespace sweepmap {
namespace {

bool trains(const Settings& settings) { return settings.epochs > 0; }
bool adapts(const Settings& settings) { return trains(settings) && settings.lora.rank > 0; }
bool decays_weights(const Settings& settings) { return trains(settings) && settings.adam.weight_decay > 0; }

bool has_bias(const Settings& settings) { return trains(settings) && settings.objective.uses_bias(); }
bool has_teacher(const Settings& settings) { return trains(settings) && settings.objective.uses_teacher(); }
bool has_strength(const Settings& settings) { return trains(settings) && settings.objective.default_strength(); }
bool anneals(const Settings& settings) { return trains(settings) && settings.objective.can_anneal(); }
bool balances(const Settings& settings) { return trains(settings) && settings.balance != Balance::none; }
bool adds(const Settings& settings) { return trains(settings) && !settings.add.dataset.empty(); }

template <PickSettings Settings::* Pick>
bool picks(const Settings& settings) {
  return trains(settings) && (settings.*Pick).rows != PickRows::none;
}

template <PickSettings Settings::* Pick>
bool ranks(const Settings& settings) {
  return trains(settings) && takes_amount((settings.*Pick).rows);
}

ValueCheck share_of_rows() {
  return check::or_none(check::Number{{{"minimum", 0}, {"maximum", 1}}, "from 0 to 1, as 0.064 or 6.4%"});
}

// `keep` and `repeat` pick their rows alike.
template <PickSettings Settings::* Pick>
void add_pick(std::vector<Setting>& table, const std::string& verb) {
  using namespace check;
  const char* needs_rows = "rows beside it, as in {stage: first, rows: wrong}";
  const char* needs_ranking =
      "rows that are ambiguous, hard, easy or random. All that are wrong or forgettable are taken";
  const SettingField amount(Pick, &PickSettings::amount);
  table.insert(table.end(), {{verb + ".rows",
                              {Pick, &PickSettings::rows},
                              choice<PickRows>(),
                              "Which rows of the target to " + verb + ".",
                              trains},
                             {verb + ".stage",
                              {Pick, &PickSettings::stage},
                              or_none(NameOf::stage),
                              "The stage whose logits pick them.",
                              picks<Pick>,
                              needs_rows},
                             {verb + ".epoch",
                              {Pick, &PickSettings::epoch},
                              one(Epoch{}),
                              "The stage's epoch at which they are judged.",
                              picks<Pick>,
                              needs_rows},
                             {verb + ".fraction", amount, share_of_rows(),
                              "The share of rows that a region has. Default: a third.", ranks<Pick>, needs_ranking},
                             {verb + ".count", amount, or_none(Integer{0}), "The number of rows that a region has.",
                              ranks<Pick>, needs_ranking},
                             {verb + ".control",
                              {Pick, &PickSettings::control},
                              choice<Control>(),
                              "Take as many random rows instead; same_labels: also as many of each label.",
                              picks<Pick>,
                              needs_rows}});
}

void add_method_settings(std::vector<Setting>& table) {
  using namespace check;
  using S = Settings;
  const auto objective = [](auto member) { return SettingField(&S::objective, member); };
  const auto add = [](auto member) { return SettingField(&S::add, member); };
  const ValueCheck random = one(Choice{{"none", "random"}});
  table.insert(
      table.end(),
      {{"method", &S::method, or_none(NameOf::method),
        "A robustness method by name, such as jtt, or a YAML file that defines one."},
       {"input", &S::input, choice<Input>(), "Which texts of a pair the model reads."},
       {"groups", &S::groups, or_none(Text{}), "Features whose values make the groups, as in label & negation_word."},
       {"select_by", &S::select_by, choice<SelectBy>(),
        "What chooses, on the dev set, the epoch and the candidate of tune."},
       {"objective.loss", objective(&ObjectiveSettings::loss), choice<LossKind>(), "The loss on the target's rows.",
        trains},
       {"objective.bias", &S::bias, or_none(Source{}), "The bias model: a stage, overlap, balanced_overlap or a file.",
        has_bias, "an objective.loss of product_of_experts, reweight, debiased_focal or confidence_regularization"},
       {"objective.teacher", &S::teacher, or_none(Source{}), "The teacher: a stage or a file.", has_teacher,
        "an objective.loss of distill or confidence_regularization"},
       {"objective.strength", objective(&ObjectiveSettings::strength),
        or_none(Number{{{"minimum", 0}, {"maximum", 1000}}, "from 0 to 1000"}),
        "Default: 1 for product_of_experts and reweight, 2 for debiased_focal, 0.01 for group_dro.", has_strength,
        "an objective.loss of product_of_experts, reweight, debiased_focal or group_dro"},
       {"objective.anneal", objective(&ObjectiveSettings::anneal),
        one(Number{{{"minimum", 0}, {"maximum", 1}}, "from 0 to 1, as 0.8"}),
        "The power to which the bias is raised at the last step; 1 for no annealing.", anneals,
        "an objective.loss of product_of_experts, reweight or confidence_regularization"},
       {"objective.label_smoothing", objective(&ObjectiveSettings::label_smoothing),
        one(Number{{{"minimum", 0}, {"exclusiveMaximum", 1}}, "at least 0 and under 1"}),
        "The share of each target that is spread evenly over the classes.", trains},
       {"objective.weights", &S::weights_column, or_none(Text{}),
        "A column of the training set that weighs each row's loss.", trains},
       {"balance", &S::balance, choice<Balance>(), "How the groups are given equal weight.", trains},
       {"balance_control", &S::balance_control, random, "random: balance random groups of the same sizes instead.",
        balances, "balance"},
       {"add.dataset", add(&AddSettings::dataset), or_none(NameOf::dataset), "A set whose rows join the target's.",
        trains},
       {"add.fraction", add(&AddSettings::amount), share_of_rows(), "The share of its rows to add. Default: all.", adds,
        "add.dataset"},
       {"add.count", add(&AddSettings::amount), or_none(Integer{0}), "The number of its rows to add.", adds,
        "add.dataset"},
       {"add.control", add(&AddSettings::control), random, "random: repeat as many of the target's own rows instead.",
        adds, "add.dataset"},
       {"repeat.times",
        {&S::repeat, &PickSettings::times},
        one(Integer{1, 1000}),
        "How often an epoch has each of those rows, in all.",
        picks<&S::repeat>,
        "repeat.rows"}});
  add_pick<&S::keep>(table, "keep");
  add_pick<&S::repeat>(table, "repeat");
}

std::vector<Setting> make_table() {
  using namespace check;
  using S = Settings;
  const auto adam = [](auto member) { return SettingField(&S::adam, member); };
  const auto lora = [](auto member) { return SettingField(&S::lora, member); };
  const auto amount = [](RowChange S::* change) { return SettingField(change, &RowChange::amount); };
  const auto from = [](RowChange S::* change) { return SettingField(change, &RowChange::from); };

  const Number positive{{{"exclusiveMinimum", 0}}, "above 0"};
  const Number not_negative{{{"minimum", 0}}, "0 or more"};
  const Number under_one{{{"minimum", 0}, {"exclusiveMaximum", 1}}, "at least 0 and under 1"};
  const Integer seed{0, 1'000'000'000'000'000};
  const ValueCheck boolean = one(Boolean{});
  const ValueCheck fraction = share_of_rows();
  const ValueCheck count = or_none(Integer{0});
  const ValueCheck dataset = or_none(NameOf::dataset);
  const ValueCheck datasets = list_of(NameOf::dataset);
  std::vector<Setting> table{
      {"recipe", &S::recipe, or_none(NameOf::recipe),
       "Defaults from a named recipe, such as tu2020, or from a YAML file of settings."},
      {"model", &S::model, one(NameOf::model), "A name such as bert-base, a hub id (owner/name@revision) or a folder."},
      {"start_from", &S::start_from, or_none(Stage{}),
       "A stage whose trained model stands in for model: its name, or {stage: NAME, epoch: best}."},
      {"pretrained", &S::pretrained, boolean, "false: the model's shape and tokenizer with random weights."},
      {"classes", &S::classes, list_of(Text{}),
       "The classes of a fine-tuned checkpoint, in its order. Default: its id2label."},
      {"template", &S::text_template, or_none(Text{}),
       R"(What a decoder reads, in double quotes. Default: "{text_a}\n{text_b}\n".)"},
      {"train", &S::train, dataset, "The target: a dataset's name, or a file."},
      {"dev", &S::dev, datasets, "The set that selects the epoch. Of a list, the first does."},
      {"eval", &S::eval, datasets, "More sets to record after each epoch."},
      {"eval_every", &S::eval_every, or_none(ShareOrSteps{}),
       "Also record dev and eval within an epoch: every so many steps or, under 1, at each such share of it.", trains},
      {"record_train", &S::record_train, choice<RecordTrain>(), "When the target's logits are recorded."},
      {"keep_weights", &S::keep_weights, choice<KeepWeights>(), "Which trained weights to store.", trains},
      {"seed", &S::seed, one(seed), "Decides new weights, order, dropout and random choices of rows.", trains},
      {"epochs", &S::epochs, one(Integer{0, 10'000}), "0 only evaluates a fine-tuned checkpoint."},
      {"batch_size", &S::batch_size, by_model(Integer{1}), "A number, or by model: {default: 32, bert-large: 16}.",
       trains},
      {"micro_batch", &S::micro_batch, by_model(Integer{0}),
       "Rows computed at once, to save memory; also by model. 0 is the whole batch.", trains},
      {"max_length", &S::max_length, one(Integer{6, 100'000}), "Tokens of a pair, special ones included."},
      {"dropout", &S::dropout, or_none(under_one),
       "For hidden states, attention and the head alike. Default: the model's."},
      {"freeze", &S::freeze, or_none(ChoiceOrCount{{"embeddings", "encoder"}}),
       "What does not train: embeddings, encoder, or a number of layers with the embeddings under them.", trains},
      {"shuffle", &S::shuffle, boolean, "false: file order.", trains},
      {"device", &S::device, auto_or_choice<Device>(), "auto: a GPU where there is one."},
      {"precision", &S::precision, auto_or_choice<Precision>(), "auto: bf16 on a GPU that has it, else fp32."},
      {"deterministic", &S::deterministic, boolean,
       "true: the same logits bit for bit on one kind of GPU, at some cost in speed.", trains},
      {"fast_path", &S::fast_path, boolean, "false: the plain path, in fp32."},

      {"optimizer.lr", &S::learning_rate, one(not_negative), "AdamW's peak learning rate.", trains},
      {"optimizer.warmup", &S::warmup, one(ShareOrSteps{}),
       "Under 1, a fraction of all steps; from 1, a number of steps."},
      {"optimizer.schedule", &S::schedule, choice<RateSchedule>(), "The rate after warm-up; linear goes down to 0.",
       trains},
      {"optimizer.weight_decay", adam(&AdamSettings::weight_decay), one(not_negative), "Decoupled weight decay.",
       trains},
      {"optimizer.decay_all", adam(&AdamSettings::decay_all), boolean, "true: biases and LayerNorm decay too.",
       decays_weights},
      {"optimizer.beta1", adam(&AdamSettings::beta1), one(under_one), "The decay of Adam's first moment.", trains},
      {"optimizer.beta2", adam(&AdamSettings::beta2), one(under_one), "The decay of Adam's second moment.", trains},
      {"optimizer.eps", adam(&AdamSettings::eps), one(positive), "Added to Adam's denominator.", trains},
      {"optimizer.bias_correction", adam(&AdamSettings::bias_correction), boolean,
       "Whether Adam corrects its moments' bias.", trains},
      {"optimizer.clip", adam(&AdamSettings::clip), or_none(not_negative),
       "The largest norm of all gradients; 0 or none for no clipping.", trains},

      {"lora.rank", lora(&Lora::rank), or_none(Integer{0, 4096}),
       "Train only the head and low-rank adapters of this rank; 0 or none trains the model itself.", trains},
      {"lora.alpha", lora(&Lora::alpha), one(positive), "An adapter's output is scaled by alpha / rank.", adapts},
      {"lora.dropout", lora(&Lora::dropout), one(under_one), "On the input of each adapter.", adapts},
      {"lora.targets", lora(&Lora::targets), list_of(Text{}),
       "The ends of the names of the linear layers to adapt, or all-linear. Default: queries and values.", adapts},

      {"aux", &S::aux, datasets, "Auxiliary training sets. One is recorded only if it is also under eval."},
      {"leave_out", &S::leave_out, datasets, "Sets to drop from aux."},
      {"multitask.schedule", &S::multitask, choice<Multitask>(), "How the sets' batches are mixed; none ignores aux.",
       trains},
      {"multitask.weights", &S::weights, by_dataset(positive), "Multiplies a set's mean loss: {snli_train: 0.5}."},
      {"multitask.heads", &S::heads, by_dataset(NameOf::dataset),
       "{snli_train: mnli_train}: the first set uses the second's head."},

      {"hold_out.fraction", amount(&S::hold_out), fraction, "The share of rows that are scored but not trained on."},
      {"hold_out.count", amount(&S::hold_out), count, "The number of rows that are scored but not trained on."},
      {"hold_out.from", from(&S::hold_out), dataset, "The auxiliary set to split, in place of the target."},
      {"hold_out.seed", &S::hold_out_seed, or_none(seed), "Fixes the split for all seeds. Default: the run's seed."},
      {"subsample.fraction", amount(&S::subsample), fraction, "The share of rows to keep, drawn at random."},
      {"subsample.count", amount(&S::subsample), count, "The number of rows to keep, drawn at random."},
      {"subsample.cap", &S::subsample_cap,
       one(Number{{{"exclusiveMinimum", 0}, {"maximum", 1}}, "above 0 and at most 1"}),
       "Under 1, the largest share of the rows that the subsample may come to."},
      {"subsample.from", from(&S::subsample), dataset, "The auxiliary set to subsample, in place of the target."},
      {"remove.by", &S::remove_by, choice<RemoveBy>(),
       "Which rows go first. Default: file if remove.rows is set, else overlap."},
      {"remove.fraction", amount(&S::remove), fraction, "The share of rows to remove, as 0.064 or 6.4%."},
      {"remove.count", amount(&S::remove), count, "The number of rows to remove."},
      {"remove.from", from(&S::remove), dataset, "The auxiliary set to remove from, in place of the target."},
      {"remove.rows", &S::remove_rows, or_none(NameOf::file),
       "A file with a row number per line, or a table with a column row or id."},
      {"remove.control", &S::remove_control, choice<Control>(),
       "Remove as many random rows instead; same_labels: also as many of each label."},
  };
  add_method_settings(table);
  return table;
}

}  // namespace

const std::vector<Setting>& setting_table() {
  static const std::vector<Setting> table = make_table();
  return table;
}

const Setting* find_setting(const std::string& key) {
  const auto found = std::ranges::find(setting_table(), key, &Setting::key);
  return found == setting_table().end() ? nullptr : &*found;
}

const Setting* find_map_setting(const std::string& key) {
  const auto found = std::ranges::find_if(setting_table(), [&](const Setting& setting) {
    return setting.check.takes_map() && key.starts_with(setting.key + ".");
  });
  return found == setting_table().end() ? nullptr : &*found;
}

bool is_setting_group(const std::string& key) {
  return std::ranges::any_of(setting_table(),
                             [&](const Setting& setting) { return setting.key.starts_with(key + "."); });
}

std::string hint_for_setting(const std::string& key) {
  // What Hugging Face Trainer and peft call them, and slips that a nearer key would lead astray.
  const std::map<std::string, std::string> other_names{{"learning_rate", "optimizer.lr"},
                                                       {"lora.r", "lora.rank"},
                                                       {"lora.lora_alpha", "lora.alpha"},
                                                       {"lora.lora_dropout", "lora.dropout"},
                                                       {"lora.target_modules", "lora.targets"},
                                                       {"num_train_epochs", "epochs"},
                                                       {"epoch", "epochs"},
                                                       {"warmup_ratio", "optimizer.warmup"},
                                                       {"label_smoothing_factor", "objective.label_smoothing"},
                                                       {"balance.control", "balance_control"},
                                                       {"bf16", "precision"},
                                                       {"fp16", "precision"},
                                                       {"use_cpu", "device"},
                                                       {"full_determinism", "deterministic"},
                                                       {"max_grad_norm", "optimizer.clip"},
                                                       {"per_device_train_batch_size", "batch_size"},
                                                       {"gradient_accumulation_steps", "micro_batch"}};
  if (key.find_first_of(":= ") != std::string::npos) return "; write key: value, with a space after the colon.";
  if (other_names.contains(key)) return std::format("; did you mean '{}'?", other_names.at(key));
  std::vector<std::string> keys;
  for (const Setting& setting : setting_table()) {
    if (setting.key.ends_with("." + key)) return std::format("; did you mean '{}'?", setting.key);
    keys.push_back(setting.key);
  }
  const std::string hint = did_you_mean(key, keys);
  return hint.empty() ? "; docs/jobs.md lists the settings." : hint;
}

}  // namespace sweepmap
