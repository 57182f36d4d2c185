#include "files/npy_header.hpp"

#include "support/refuse.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace gpuconv::cli {
namespace {

/// Reads the tokens of a Python literal.
class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(text) {}

    bool accept(std::string_view token) {
        skipSpace();
        if (!rest_.starts_with(token)) {
            return false;
        }
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!accept(token)) {
            refuseHeader(token);
        }
    }

    std::string_view string() {
        const bool doubleQuoted = accept("\"");
        if (!doubleQuoted) {
            expect("'");
        }
        const std::string_view quote = doubleQuoted ? "\"" : "'";
        const std::string_view text = rest_.substr(0, std::min(rest_.find(quote), rest_.find('\n')));
        rest_.remove_prefix(text.size());
        expect(quote);
        return text;
    }

    bool boolean() {
        if (accept("True")) {
            return true;
        }
        expect("False");
        return false;
    }

    std::int64_t extent() {
        skipSpace();
        std::int64_t value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc() || value < 0) {
            refuseHeader("an extent from 0 to 2^63 - 1");
        }
        rest_.remove_prefix(end - rest_.data());
        accept("L"); // Python 2 marked long integers.
        return value;
    }

    /// Calls `item` for each element of a list with commas, which may also follow the last.
    template <class Item>
    void list(std::string_view open, std::string_view close, const Item& item) {
        expect(open);
        while (!accept(close)) {
            item();
            if (!accept(",")) {
                expect(close);
                return;
            }
        }
    }

private:
    void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    [[noreturn]] static void refuseHeader(std::string_view expected) {
        refuse("the header is damaged: expected {}", expected);
    }

    std::string_view rest_;
};

/// A type is a byte order, a letter and a size in bytes, as in "<f4". `long double` is this machine's own, as
/// it is to NumPy.
void parseType(std::string_view type, NpyHeader& header) {
    const std::string_view code = type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0);
    if (type.starts_with('<') || type.starts_with('>')) {
        header.byteOrder = type.starts_with('<') ? std::endian::little : std::endian::big;
    }

    const auto match = [&](char letter, int parts, NumberKind kind, std::initializer_list<int> sizes) {
        for (const int size : sizes) {
            if (code == fmt::format("{}{}", letter, parts * size)) {
                header.info.encoding = {kind, 8 * size};
                header.info.isComplex = parts == 2;
                return true;
            }
        }
        return false;
    };
    constexpr int longDouble = sizeof(long double);
    const bool known = match('b', 1, NumberKind::Unsigned, {1}) ||
                       match('u', 1, NumberKind::Unsigned, {1, 2, 4, 8}) ||
                       match('i', 1, NumberKind::Signed, {1, 2, 4, 8}) ||
                       match('f', 1, NumberKind::Float, {2, 4, 8, longDouble}) ||
                       match('c', 2, NumberKind::Float, {4, 8, longDouble});
    if (!known) {
        refuse("its type is '{}', not a real, complex, integer or bool type", type);
    }
}

} // namespace

// As in any Python dictionary, the last value of a key is the one that counts.
NpyHeader parseNpyHeader(std::string_view text) {
    NpyHeader header;
    std::set<std::string_view> keys;
    std::string_view type;
    Scanner scanner(text);
    scanner.list("{", "}", [&] {
        const std::string_view key = scanner.string();
        scanner.expect(":");
        keys.insert(key);
        if (key == "descr") {
            if (scanner.accept("[")) {
                refuse("it holds records with named fields; save one field as a plain array");
            }
            type = scanner.string();
        } else if (key == "fortran_order") {
            header.fortranOrder = scanner.boolean();
        } else if (key == "shape") {
            header.info.shape.clear();
            scanner.list("(", ")", [&] { header.info.shape.push_back(scanner.extent()); });
        } else {
            refuse("the header is damaged: it has the unknown key '{}'", key);
        }
    });
    if (keys.size() != 3) {
        refuse("the header is damaged: it needs 'descr', 'fortran_order' and 'shape'");
    }
    parseType(type, header);
    return header;
}

std::string formatNpyHeader(const ArrayInfo& info) {
    return fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                       std::endian::native == std::endian::little ? '<' : '>', info.isComplex ? 'c' : 'f',
                       info.encoding.bytes() * (info.isComplex ? 2 : 1), fmt::join(info.shape, ", "),
                       info.shape.size() == 1 ? "," : "");
}

} // namespace gpuconv::cli
