#include "core/catalogue.h"

namespace iosage::inline core {
namespace {

template <class Numbers, class Key, class Entries, class Make>
std::uint32_t number_of(Numbers& numbers, Key key, Entries& entries, Make make) {
    const auto [entry, is_new] = numbers.try_emplace(std::move(key), static_cast<std::uint32_t>(entries.size()));
    if (is_new) {
        entries.push_back(make());
    }
    return entry->second;
}

} // namespace

std::uint32_t Catalogue::add_file(std::string_view path) {
    const std::lock_guard lock(mutex_);
    if (const auto known = file_numbers_.find(path); known != file_numbers_.end()) {
        return known->second;
    }
    const auto number = static_cast<std::uint32_t>(files_.size());
    file_numbers_.emplace(files_.emplace_back(path), number);
    return number;
}

std::uint32_t Catalogue::add_call(std::string_view name, EventLayer layer) {
    const std::lock_guard lock(mutex_);
    return number_of(call_numbers_, std::pair(std::string(name), layer), calls_,
                     [&] { return classify_call(name, layer); });
}

std::uint32_t Catalogue::add_process(std::string_view node, std::int64_t id) {
    const std::lock_guard lock(mutex_);
    return number_of(process_numbers_, std::pair(std::string(node), id), processes_,
                     [&] { return Process{std::string(node), "", id, {}}; });
}

std::uint32_t Catalogue::add_thread(std::uint32_t process, std::int64_t id) {
    const std::lock_guard lock(mutex_);
    return number_of(thread_numbers_, std::pair(process, id), threads_, [&] { return Thread{process, id}; });
}

void Catalogue::set_rank(std::uint32_t process, std::int64_t rank) {
    const std::lock_guard lock(mutex_);
    processes_.at(process).rank = rank;
}

void Catalogue::set_effective_rank(std::uint32_t process, std::int64_t effective_rank) {
    const std::lock_guard lock(mutex_);
    processes_.at(process).effective_rank = effective_rank;
}

void Catalogue::set_application(std::uint32_t process, std::string_view name) {
    const std::lock_guard lock(mutex_);
    processes_.at(process).application = name;
}

const std::string& Catalogue::file(std::uint32_t number) const {
    const std::lock_guard lock(mutex_);
    return files_.at(number);
}

const Call& Catalogue::call(std::uint32_t number) const {
    const std::lock_guard lock(mutex_);
    return calls_.at(number);
}

Thread Catalogue::thread(std::uint32_t number) const {
    const std::lock_guard lock(mutex_);
    return threads_.at(number);
}

Process Catalogue::process(std::uint32_t number) const {
    const std::lock_guard lock(mutex_);
    return processes_.at(number);
}

Catalogue::Entries Catalogue::entries() const {
    const std::lock_guard lock(mutex_);
    return {{files_.begin(), files_.end()}, {calls_.begin(), calls_.end()}, processes_, threads_};
}

} // namespace iosage::inline core
