#include "detect/card.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/node.h"
#include "base/text.h"

namespace iosage::detect {
namespace {

void read_cost(const Node& cost, Card& card) {
    cost.allow_keys({"blames", "only_metadata_time", "may_hide_a_gather", "grows_with_files"});
    if (const Node* blames = cost.find("blames")) {
        const auto amount = amount_named(blames->text());
        if (!amount) {
            throw blames->error("unknown amount", fmt::format("use one of {}", fmt::join(amount_names, ", ")));
        }
        card.ranking_amount = *amount;
    }
    card.costs_only_metadata_time = cost.flag_or("only_metadata_time", false);
    card.may_hide_a_gather = cost.flag_or("may_hide_a_gather", false);
    card.grows_with_files = cost.flag_or("grows_with_files", false);
}

Card read_card(const std::string& name, const Node& root) {
    root.allow_keys(
        {"order", "title", "meaning", "inducing_call", "before", "after", "change", "class", "not_when", "cost"});
    Card card;
    card.name = name;
    if (const Node* order = root.find("order")) {
        card.order = static_cast<int>(order->integer(0, INT32_MAX));
    }
    card.title = root.at("title").text();
    card.meaning = root.at("meaning").text();
    card.inducing_call = root.text_or("inducing_call", "");
    card.before = trim(root.text_or("before", ""));
    card.after = trim(root.text_or("after", ""));
    card.change = root.at("change").text();
    card.change_class = root.text_or("class", "A");
    card.not_when = root.texts_or_none("not_when");
    if (const Node* cost = root.find("cost")) {
        read_cost(*cost, card);
    }
    return card;
}

std::vector<Card> cards_in(const KnowledgeFiles& knowledge, std::string_view folder) {
    std::vector<Card> cards;
    for (const std::string& name : knowledge.list(folder)) {
        if (const auto file = knowledge.find(fmt::format("{}/{}.toml", folder, name))) {
            cards.push_back(read_card(name, parse_toml(file->content, file->source)));
        }
    }
    std::ranges::stable_sort(cards, {}, &Card::order);
    return cards;
}

} // namespace

std::vector<Card> load_cards(const KnowledgeFiles& knowledge) {
    return cards_in(knowledge, "patterns");
}

std::vector<Card> load_all_cards(const KnowledgeFiles& knowledge) {
    std::vector<Card> cards = load_cards(knowledge);
    std::ranges::move(cards_in(knowledge, "causes"), std::back_inserter(cards));
    return cards;
}

std::vector<std::string> pattern_names(const std::vector<Card>& cards) {
    std::vector<std::string> names(cards.size());
    std::ranges::transform(cards, names.begin(), &Card::name);
    return names;
}

const Card* find_card(const std::vector<Card>& cards, std::string_view name) {
    const auto found = std::ranges::find(cards, name, &Card::name);
    return found == cards.end() ? nullptr : &*found;
}

std::string inducing_call_of(const Card& card) {
    if (!card.inducing_call.empty()) {
        return card.inducing_call;
    }
    const std::string mark = fmt::format("// Induces {}, ", card.name);
    for (const EmbeddedFile& file : workload_sources()) {
        if (const std::size_t at = file.content.find(mark); at != std::string_view::npos) {
            const std::vector<std::string_view> lines = split(file.content.substr(at + mark.size()), '\n');
            std::string_view statement = trim(lines.at(1));
            statement.remove_prefix(statement.starts_with("return ") ? statement.find(' ') + 1 : 0);
            return fmt::format("{}, {} (workloads/{})", statement.substr(0, statement.find(';')), lines[0], file.path);
        }
    }
    return "";
}

} // namespace iosage::detect
