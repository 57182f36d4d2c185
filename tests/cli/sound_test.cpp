#include "cli/checks.hpp"

#include <sndfile.hh>

#include <cmath>
#include <numbers>
#include <numeric>

namespace gpuconv::cli::test {
namespace {

Numbers atFullScale(Numbers samples) {
    std::ranges::for_each(samples, [](double& sample) { sample /= 32768; });
    return samples;
}

/// The mask of an extensible WAV file, whose format chunk comes first.
std::string channelMaskOf(const std::string& path) {
    return load(path).substr(40, 4);
}

/// A tone of 1 kHz, so many seconds late.
Numbers toneAt(int rate, int frames, double delay = 0) {
    Numbers samples(frames);
    for (int i = 0; i < frames; ++i) {
        samples[i] = 0.25 * std::sin(2 * std::numbers::pi * 1000 * (1.0 * i / rate - delay));
    }
    return samples;
}

} // namespace

TEST_CASE_METHOD(Scratch, "sound: whatever libsndfile reads is read, unless it is cut short", "[files]") {
    const Numbers samples = scrambled(30000, 8000);
    for (const auto& [name, format] : {std::pair{"a.aiff", SF_FORMAT_AIFF},
                                       {"a.au", SF_FORMAT_AU},
                                       {"a.caf", SF_FORMAT_CAF},
                                       {"a.w64", SF_FORMAT_W64},
                                       {"a.sph", SF_FORMAT_NIST},
                                       {"a.voc", SF_FORMAT_VOC},
                                       {"a.iff", SF_FORMAT_SVX},
                                       {"unnamed", SF_FORMAT_WAV}}) {
        CAPTURE(name);
        saveWithSndfile(name, format | SF_FORMAT_PCM_16, 1, samples);
        checkArray(readArray(name), {30000}, atFullScale(samples));
        checkUnreadable(name, load(name).substr(0, 50000), "truncated");
    }

    saveWithSndfile("a.caf", SF_FORMAT_CAF | SF_FORMAT_ALAC_24, 1, samples);
    CHECK(readArray("a.caf").info.encoding.bits == 24);

    saveWithSndfile("a.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 1, samples);
    const std::string ogg = load("a.ogg");
    CHECK(readArray("a.ogg").info.shape == Shape{30000});
    checkUnreadable("a.ogg", ogg.substr(0, ogg.size() - 100), "truncated");
    checkUnreadable("a.ogg", ogg + ogg, "several Ogg streams");
}

TEST_CASE_METHOD(Scratch, "sound: an MP3 is read to its end, whether or not it says its length", "[files]") {
    // The bit rate falls where the noise ends, so the first frame's is no guide to the length.
    Numbers samples = scrambled(20000, 8000);
    samples.resize(90000);
    saveWithSndfile("a.mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 1, samples);
    const std::string whole = load("a.mp3");
    CHECK(readArray("a.mp3").info.shape == Shape{90000});
    checkUnreadable("a.mp3", whole.substr(0, whole.size() / 2), "truncated");

    // The first frame holds only the length. All frames start with the same two bytes.
    CHECK(read("a.mp3", whole.substr(whole.find(whole.substr(0, 2), 100))).info.shape.front() >= 90000);
}

TEST_CASE_METHOD(Scratch, "sound: a length that is a placeholder runs to the end of the file", "[files]") {
    const Numbers samples = scrambled(2 * 2000, 30000);
    const auto check = [&](int format, std::string_view chunk, std::size_t distance,
                           const std::string& size) {
        CAPTURE(chunk, size);
        saveWithSndfile("a.snd", format | SF_FORMAT_PCM_16, 2, samples);
        std::string file = load("a.snd");
        if (format == SF_FORMAT_WAV || format == SF_FORMAT_AIFF) {
            file.replace(4, 4, size);
        }
        checkArray(read("a.snd", file.replace(file.find(chunk) + distance, size.size(), size)), {2000, 2},
                   atFullScale(samples));
    };
    for (const double size :
         {0U, 0xffffffffU, 0xffffffdbU, 0x7fffffffU, 0x7ffff000U, 0x7fff0000U, 0x80000000U}) {
        check(SF_FORMAT_WAV, "data", 4, bytesOf<std::uint32_t>({size}));
    }
    for (const double size : {0U, 8U, 0x7f000008U, 0xffffffffU}) {
        check(SF_FORMAT_AIFF, "SSND", 4, bytesOf<std::uint32_t>({size}, std::endian::big));
    }
    for (const char byte : {'\0', '\xff'}) {
        check(SF_FORMAT_AU, ".snd", 8, std::string(4, byte));
        check(SF_FORMAT_RF64, "ds64", 8, std::string(24, byte));
        check(SF_FORMAT_W64, "data", 16, std::string(8, byte));
    }
    check(SF_FORMAT_CAF, "data", 4, std::string(8, '\xff'));

    // A chunk after no samples is not samples.
    checkUnreadable("a.wav", wavFile({}, "") + "LIST" + bytesOf<std::uint32_t>({4}) + "INFO", "empty");
}

TEST_CASE_METHOD(Scratch, "sound: a depth that libsndfile lacks is named", "[files]") {
    saveWithSndfile("a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 1, {1, 2, 3});
    const std::string whole = load("a.flac");
    for (const int bits : {12, 20, 32}) {
        // The depth less one has five bits, from the last bit of byte 20 on.
        std::string file = whole;
        file[20] = static_cast<char>((file[20] & ~1) | (bits - 1) >> 4);
        file[21] = static_cast<char>((file[21] & 0x0f) | ((bits - 1) & 0x0f) << 4);
        checkUnreadable("a.flac", file, fmt::format("FLAC of {} bits", bits));
    }
}

TEST_CASE_METHOD(Scratch, "sound: each channel stays with its speaker", "[command]") {
    saveFloats("one.npy", {1}, {1});
    saveSound("mono.wav", 1, {0.5}, 22050);
    for (const auto& [channels, mask] :
         {std::pair{3, 0xb}, {4, 0x107}, {6, 0x60f}, {6, 0x3f}, {2, 0xc}, {4, 0x3}}) {
        CAPTURE(channels, mask);
        const Numbers samples = scrambled(2 * channels, 30000);
        const std::string field = bytesOf<std::uint32_t>({1.0 * mask});
        saveWithSndfile("x.wav", SF_FORMAT_WAVEX | SF_FORMAT_PCM_16, channels, samples);
        save("x.wav", load("x.wav").replace(40, 4, field));

        convolve("x.wav one.npy", "y.flac");
        CHECK(contains(load("y.flac"), fmt::format("WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x{:08X}", mask)) ==
              (mask != 0x3f));
        for (const std::string operands : {"x.wav one.npy", "y.flac one.npy"}) {
            checkArray(convolve(operands, "y.wav"), {2, channels}, atFullScale(samples));
            CHECK(channelMaskOf("y.wav") == field);
        }
        convolve("mono.wav x.wav", "y.wav");
        CHECK(channelMaskOf("y.wav") == field);
    }

    // CAF may put the centre between left and right, as Ogg always does. WAV has it third.
    {
        SndfileHandle file("x.caf", SFM_WRITE, SF_FORMAT_CAF | SF_FORMAT_PCM_16, 3, 8000);
        std::array map{SF_CHANNEL_MAP_CENTER, SF_CHANNEL_MAP_LEFT, SF_CHANNEL_MAP_RIGHT};
        REQUIRE(file.command(SFC_SET_CHANNEL_MAP_INFO, map.data(), sizeof(map)) == SF_TRUE);
        file.write(std::array<short, 3>{3, 1, 2}.data(), 3);
    }
    checkArray(convolve("x.caf one.npy", "y.wav"), {1, 3}, atFullScale({1, 2, 3}));
    CHECK(channelMaskOf("y.wav") == bytesOf<std::uint32_t>({7}));
    CHECK(Speakers::ofOgg(6).storageOrder() == std::vector{0, 2, 1, 5, 3, 4});

    {
        SndfileHandle file("x.amb", SFM_WRITE, SF_FORMAT_WAVEX | SF_FORMAT_PCM_16, 4, 8000);
        file.command(SFC_WAVEX_SET_AMBISONIC, nullptr, SF_AMBISONIC_B_FORMAT);
        file.write(std::array<short, 4>{1, 2, 3, 4}.data(), 4);
    }
    convolve("x.amb one.npy", "y.wav");
    CHECK(SndfileHandle("y.wav").command(SFC_WAVEX_GET_AMBISONIC, nullptr, 0) == SF_AMBISONIC_B_FORMAT);
}

TEST_CASE_METHOD(Scratch, "sound: a response at another rate keeps its gain and its delays", "[command]") {
    constexpr int frames = 1200;
    for (const auto& [inputRate, responseRate] : {std::pair{48000, 44100}, {8000, 24000}, {16000, 8000}}) {
        CAPTURE(inputRate, responseRate);

        // The left channel is an impulse in the very first tap, and the right one an echo in the very last.
        Numbers response(2 * 30);
        response.front() = 1;
        response.back() = 0.5;
        saveSound("h.wav", 2, response, responseRate);
        saveSound("x.wav", 1, toneAt(inputRate, frames), inputRate);

        const int taps = (30 * inputRate + responseRate - 1) / responseRate;
        const double echo = 29.0 / responseRate;
        struct Case {
            std::string_view options;
            int length;
            int advance; ///< In samples.
            int direction = 1;
        };
        for (const auto& [options, length, advance, direction] :
             {Case{"", frames + taps - 1, 0}, Case{"--mode same", frames, (taps - 1) / 2},
              Case{"--mode valid", frames - taps + 1, taps - 1}, Case{"--mode circular", frames, 0},
              Case{"--correlate --mode causal", frames, 1 - taps, -1},
              Case{"--correlate --mode circular", frames, 0, -1}}) {
            CAPTURE(options);
            const Array result = convolve(fmt::format("x.wav h.wav {}", options), "y.wav");
            REQUIRE(result.info.shape == Shape{length, 2});
            CHECK(result.info.sampleRate == inputRate);

            const Numbers found = numbersOf(result);
            const Numbers left = toneAt(inputRate, frames, -1.0 * advance / inputRate);
            const Numbers right = toneAt(inputRate, frames, direction * echo - 1.0 * advance / inputRate);
            double worst = 0;
            for (int i = 550; i < 600; ++i) {
                worst = std::max(
                    {worst, std::abs(found[2 * i] - left[i]), std::abs(found[2 * i + 1] - right[i] / 2)});
            }
            CHECK(worst < 1e-5);
        }
    }
    saveSound("slow.wav", 1, {1}, 1);
    saveSound("fast.wav", 1, {1}, 2000000);
    checkRefused("fast.wav slow.wav -o y.wav", "to resample the kernel from 1 Hz");
}

} // namespace gpuconv::cli::test
