#pragma once

#include <gpuconv/error.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace gpuconv::cli {

/// An error that says what could not be done to which file.
class FileError : public std::runtime_error {
public:
    FileError(std::string_view verb, const std::filesystem::path& path, std::string_view cause)
        : std::runtime_error(fmt::format("cannot {} {}: {}", verb, path.string(), cause)) {}
};

/// Runs `action`, and turns its errors into a `FileError`, unless they are one already or are the library's.
template <class Action>
auto namingFile(std::string_view verb, const std::filesystem::path& path, const Action& action) {
    try {
        return action();
    } catch (const FileError&) {
        throw;
    } catch (const Error&) {
        throw;
    } catch (const std::system_error& error) {
        throw FileError(verb, path, error.code().message());
    } catch (const std::runtime_error& error) {
        throw FileError(verb, path, error.what());
    }
}

} // namespace gpuconv::cli
