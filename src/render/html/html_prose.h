#pragma once

#include "render/prose.h"

namespace iosage::html {

/// Lays out prose as HTML that needs no script: each heading starts an article.
class HtmlProse final : public render::Prose {
public:
    /// What comes after `most_bytes` is left out, and a line says so.
    explicit HtmlProse(std::size_t most_bytes) : most_bytes_(most_bytes) {}

    using render::Prose::heading;
    void title(std::string_view text) override;
    void heading(std::string_view text, std::string_view aside) override;
    void paragraph(std::string_view text) override;
    void labelled_item(std::string_view label, std::string_view text) override;
    void detail(std::string_view text) override;
    void code(std::string_view text) override;
    void difference(std::string_view place, const std::vector<std::string>& old_lines,
                    const std::vector<std::string>& new_lines) override;
    void gap() override;

    [[nodiscard]] std::string finish() &&;

private:
    /// Returns whether there was room.
    bool append(const std::string& markup);
    void end_item();

    std::string out_;
    std::size_t most_bytes_;
    bool in_article_ = false;
    bool in_item_ = false;
    bool is_full_ = false;
};

/// A titled part of a page, or nothing if `body`, which is HTML, is empty.
std::string section(std::string_view id, std::string_view title, std::string_view body);

} // namespace iosage::html
