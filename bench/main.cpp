#include "measure.hpp"
#include "parallel.hpp"
#include "report.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

namespace gpuconv::bench {

namespace {

struct Options {
    Suite suite = Suite::Convolution;
    std::vector<std::string> ranges;
    std::string device;
    std::string csvFile;
    std::int64_t shrink = 1;
    bool noPeers = false;
    unsigned planThreads = coreCount();
};

std::optional<int> parseNumber(std::string_view text) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// The ids of the rows in "7" or "1-14".
std::set<int> idsIn(std::string_view range) {
    const std::size_t dash = range.find('-');
    const std::optional<int> first = parseNumber(range.substr(0, dash));
    const std::optional<int> last =
        dash == std::string_view::npos ? first : parseNumber(range.substr(dash + 1));

    std::set<int> ids;
    for (const Row& row : rows()) {
        if (first && last && *first <= row.id && row.id <= *last) {
            ids.insert(row.id);
        }
    }
    if (ids.empty()) {
        throw std::runtime_error(
            fmt::format("--rows: '{}' names no row; give ids or ranges, as in 1-14,16", range));
    }
    return ids;
}

std::vector<Row> chosenRows(const Options& options) {
    std::set<int> ids;
    for (const std::string& range : options.ranges) {
        ids.merge(idsIn(range));
    }

    std::vector<Row> chosen;
    for (const Row& row : rows()) {
        if (ids.empty() ? isDefault(options.suite, row) : ids.contains(row.id)) {
            std::ranges::copy(variants(options.suite, row.shrunk(options.shrink)),
                              std::back_inserter(chosen));
        }
    }
    if (chosen.empty()) {
        throw std::runtime_error("--rows: this suite takes only the circular rows with one kernel, 1-21");
    }
    return chosen;
}

/// The device itself if it is a CUDA one; else the first CUDA device.
int rigDeviceFor(const Device& device) {
    const std::string& id = device.info().id;
    return backendOf(device) == "cuda" ? std::stoi(id.substr(id.find(':') + 1)) : 0;
}

/// Written line by line, so that a run that is cut short leaves its rows behind.
class CsvFile {
public:
    explicit CsvFile(std::string path) : path_(std::move(path)), stream_(path_) { write(csvHeader()); }

    void write(const std::string& line) {
        if (!(stream_ << line << std::flush)) {
            throw std::runtime_error(fmt::format("--csv: cannot write to {}", path_));
        }
    }

private:
    std::string path_;
    std::ofstream stream_;
};

int run(const Options& options) {
    const std::vector<Row> chosen = chosenRows(options);
    const Device device = options.device.empty() ? Device::open() : Device::open(options.device);
    std::optional<CsvFile> csv;
    if (!options.csvFile.empty()) {
        csv.emplace(options.csvFile);
    }

    const bool peers = !options.noPeers && options.suite != Suite::Operations;
    const std::unique_ptr<Rig> rig =
        openRig(chosen, {.device = rigDeviceFor(device), .peers = peers, .planThreads = options.planThreads});
    if (!rig) {
        std::cout
            << "No CUDA here: no cuFFT and no floor, and errors come from direct sums at sampled outputs.\n";
    }

    std::cout << tableHeader(options.suite) << std::flush;
    Staging staging(chosen);
    std::vector<Result> results;
    std::optional<double> plainMilliseconds; // A row with `Operations` follows its plain one.
    for (const Row& row : chosen) {
        results.push_back(measure(row, device, rig.get(), staging));
        if (row.operations == Operations::None) {
            plainMilliseconds = results.back().gpuconv.milliseconds;
        } else {
            results.back().peer.milliseconds = plainMilliseconds;
        }
        std::cout << tableLines(results.back()) << std::flush;
        if (csv) {
            csv->write(csvLine(results.back(), device));
        }
    }
    std::cout << tableFooter(options.suite, results, device, rig.get()) << std::flush;

    const auto passed = [](const Result& result) { return result.gpuconv.failure.empty(); };
    return std::ranges::all_of(results, passed) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int parseAndRun(int argc, char** argv) {
    Options options;
    CLI::App app("Checks and times gpuconv beside a device copy and cuFFT.", "gpuconv-bench");
    const std::map<std::string, Suite> suites{
        {"convolution", Suite::Convolution}, {"operations", Suite::Operations}, {"fft", Suite::Fft}};
    app.add_option_function<std::string>(
           "--suite", [&](const std::string& name) { options.suite = suites.at(name); },
           "Convolutions (the default), the cost of fused operations, or plain transforms")
        ->check(CLI::IsMember(suites));
    app.add_option("--rows", options.ranges,
                   "Ids and ranges, as in 1-14,16; the default is all, or four for operations")
        ->delimiter(',');
    app.add_option("--device", options.device, "As in cuda:0 or opencl; the default is the best one");
    app.add_option("--csv", options.csvFile, "Also write the results to this file");
    app.add_option("--shrink", options.shrink,
                   "Make each row this many times smaller: first its batch, then its axes")
        ->check(CLI::Range(1, 1 << 30));
    app.add_flag("--no-peers", options.noPeers, "Time only gpuconv and the copy");
    app.add_option("--plan-threads", options.planThreads, "Threads that make cuFFT's plans before any timing")
        ->check(CLI::Range(1, 1024));

    CLI11_PARSE(app, argc, argv);
    return run(options);
}

} // namespace

} // namespace gpuconv::bench

int main(int argc, char** argv) {
    try {
        return gpuconv::bench::parseAndRun(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "gpuconv-bench: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
