#include "cli/checks.hpp"
#include "cli/tiff_view.hpp"

#include <array>
#include <map>

namespace gpuconv::cli::test {
namespace {

/// A hyperstack of 3 depths, 2 channels and 4 times, with pages of 2 x 3. `axes` is their order, slowest
/// first.
struct Hyperstack {
    static constexpr int pixels = 6;

    explicit Hyperstack(std::string order) : axes(std::move(order)) {
        for (const char axis : axes) {
            shape.push_back(std::map<char, int>{{'Z', 3}, {'C', 2}, {'T', 4}}.at(axis));
        }
        shape.insert(shape.end(), {2, 3});
    }

    void save(const std::string& path, const std::string& description) const {
        saveTiff(path, {.pages = 24, .rows = 2, .columns = 3, .bits = 16, .description = description},
                 samples);
    }

    /// Each sample plus 10 times the one before it along an axis.
    Numbers filteredAlong(char axis) const {
        const std::size_t place = axes.find(axis);
        std::int64_t stride = pixels;
        for (std::size_t later = place + 1; later < 3; ++later) {
            stride *= shape[later];
        }
        Numbers result = samples;
        for (std::int64_t i = 0; i < std::ssize(samples); ++i) {
            result[i] += i / stride % shape[place] > 0 ? 10 * samples[i - stride] : 0;
        }
        return result;
    }

    std::string axes;
    Shape shape;
    Numbers samples = scrambled(24 * pixels, 1000);
};

std::string omeXml(std::string_view pixelAttributes, std::string_view children, std::string_view rest = "") {
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?><!-- <Image> -->
<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1"><Image ID="Image:0" Name="a &amp; b">
<Pixels ID="Pixels:0" Type="uint16" PhysicalSizeZ="0.5" {}>{}</Pixels></Image>{}</OME>)",
                       pixelAttributes, children, rest);
}

/// Convolves along depth, and gives the result's description.
std::string checkOnlyDepthMixes(const Hyperstack& stack, const std::string& description) {
    CAPTURE(description);
    stack.save("x.tif", description);
    saveFloats("deep.npy", {2, 1, 1}, {1, 10});
    const Array result = convolve("x.tif deep.npy --mode causal", "y.tif");
    checkResult(result, stack.shape, stack.filteredAlong('Z'));
    CHECK(result.info.image.stack.axes == stack.axes);
    return TiffView("y.tif").description();
}

} // namespace

TEST_CASE_METHOD(Scratch, "stacks: channels and times are batch axes, in every order", "[command]") {
    const std::string imageJ =
        "ImageJ=1.54f\nimages=24\nchannels=2\nslices=3\nframes=4\nhyperstack=true\nspacing=0.5\n";
    CHECK(checkOnlyDepthMixes(Hyperstack("TZC"), imageJ) == imageJ);
    CHECK(checkOnlyDepthMixes(Hyperstack("TCZ"), imageJ + "order=zct\n") == imageJ + "order=zct\n");

    for (const std::string axes : {"TZC", "TCZ", "ZCT", "ZTC", "CZT", "CTZ"}) {
        const std::string order =
            fmt::format(R"(DimensionOrder="XY{}")", std::string(axes.rbegin(), axes.rend()));
        const std::string written = checkOnlyDepthMixes(
            Hyperstack(axes), omeXml(order + R"( SizeX="3" SizeY="2" SizeZ='3' SizeC="2" SizeT="4")",
                                     R"(<Channel Name="DAPI"/><Channel Name="GFP"/><TiffData/>)"));
        for (const std::string& kept : {order, std::string("GFP"), std::string(R"(PhysicalSizeZ="0.5")")}) {
            CHECK(contains(written, kept));
        }
    }

    CHECK(checkOnlyDepthMixes(Hyperstack("ZTC"), R"({"shape": [3, 4, 2, 2, 3], "axes": "ZTCYX"})") ==
          R"({"shape": [3, 4, 2, 2, 3], "axes": "ZTCYX"})");
    const Hyperstack unnamed("TCZ");
    unnamed.save("x.tif", R"({"shape": [4, 2, 3, 2, 3]})");
    checkResult(convolve("x.tif deep.npy --mode causal", "y.tif"), unnamed.shape, unnamed.filteredAlong('Z'));
}

TEST_CASE_METHOD(Scratch, "stacks: kernels along a hyperstack", "[command]") {
    const Hyperstack stack("TZC");
    stack.save("x.tif", "ImageJ=1.54f\nimages=24\nchannels=2\nslices=3\nframes=4\n");
    saveFloats("taps.npy", {2}, {1, 10});
    saveFloats("deep.npy", {2, 1, 1}, {1, 10});
    saveFloats("mean.npy", {3, 3, 3}, Numbers(27, 1.0 / 27));
    checkResult(convolve("x.tif taps.npy --axes 0 --mode causal"), stack.shape, stack.filteredAlong('T'));

    // ImageJ finds the pages by adding their size to the first one's offset.
    CHECK(convolve("x.tif deep.npy", "y.tif").info.shape == Shape{4, 4, 2, 2, 3});
    const TiffView view("y.tif");
    CHECK(view.description() == "ImageJ=1.54f\nimages=32\nchannels=2\nslices=4\nframes=4\n");
    const std::uint64_t first = TIFFGetStrileOffset(view.get(), 0);
    for (std::uint64_t page = 1; page < 32; ++page) {
        REQUIRE(TIFFReadDirectory(view.get()) == 1);
        CHECK(TIFFGetStrileOffset(view.get(), 0) == first + page * 12);
    }

    for (const std::string key : {"channels", "frames"}) {
        saveTiff("flat.tif", {.pages = 2, .bits = 16, .description = "ImageJ=1\nimages=2\n" + key + "=2\n"},
                 {900, 0});
        checkResult(convolve("flat.tif mean.npy --mode same --boundary reflect", "y.tif"), {2, 1, 1},
                    {900, 0});
        CHECK(contains(TiffView("y.tif").description(), key + "=2"));
    }

    // Each channel has its own kernel: 1 10 for the first, and 2 0 for the second.
    const TiffFormat twoByTwo{.pages = 4, .description = "ImageJ=1\nimages=4\nchannels=2\nslices=2\n"};
    saveTiff("two.tif", twoByTwo, {1, 2, 3, 4});
    saveTiff("psf.tif", twoByTwo, {1, 2, 10, 0});
    checkResult(convolve("two.tif psf.tif", "y.tif"), {3, 2, 1, 1}, {1, 4, 13, 8, 30, 0});
    checkRefused("two.tif flat.tif -o y.tif", "hyperstack with the axes TZYX");
    checkRefused("two.tif deep.npy -o y.tif --matrix full", "channels of a hyperstack");
}

TEST_CASE_METHOD(Scratch, "stacks: pages that follow a single directory", "[files]") {
    const Numbers samples = scrambled(5 * 6 * 7, 65536);
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        for (const std::string description :
             {"ImageJ=1.54f\nimages=5\nslices=5\n", R"({"shape": [5, 6, 7], "truncated": true})"}) {
            const std::string file =
                tiffOfOneDirectory(6, 7, description, order) + bytesOf<std::uint16_t>(samples, order);
            checkArray(read("a.tif", file), {5, 6, 7}, samples);
            checkUnreadable("a.tif", file.substr(0, file.size() - 1), "promises 5 images");
        }
    }
    const std::string twoChannels =
        tiffOfOneDirectory(3, 7, "ImageJ=1\nimages=10\nchannels=2\nslices=5\n", std::endian::little);
    checkArray(read("a.tif", twoChannels + bytesOf<std::uint16_t>(samples)), {5, 2, 3, 7}, samples);

    saveTiff("a.tif", {.pages = 2, .description = "ImageJ=1\nimages=6\nchannels=2\nslices=3\n"}, {1, 2});
    checkUnreadable("a.tif", load("a.tif"), "promises 6 images");
    saveTiff("a.tif", {.moreTags = [](TIFF* tiff) { setPrivateTag(tiff, 33629, {1, 2, 3}); }}, {1});
    checkUnreadable("a.tif", load("a.tif"), "MetaMorph stack of 3 planes");
}

TEST_CASE_METHOD(Scratch, "stacks: OME says which page is which plane", "[files]") {
    const std::string sizes = R"(DimensionOrder="XYZCT" SizeX="1" SizeY="1" SizeZ="2" SizeC="2" SizeT="1")";
    const auto saveOme = [](const std::string& description, const Numbers& samples) {
        saveTiff("a.tif", {.pages = static_cast<int>(samples.size()), .description = description}, samples);
        return load("a.tif");
    };
    saveOme(
        omeXml(
            sizes,
            R"(<TiffData IFD="0" FirstC="1" PlaneCount="2"/><TiffData IFD="2" FirstZ="1"/><TiffData IFD="3"/>)"),
        {3, 4, 2, 1});
    checkArray(readArray("a.tif"), {2, 2, 1, 1}, {1, 2, 3, 4});

    saveOme(omeXml(sizes, R"(<TiffData PlaneCount="2"><UUID FileName="b.tif">urn:uuid:2</UUID></TiffData>
                             <TiffData FirstC="1" PlaneCount="2"><UUID FileName="c.tif">urn:uuid:1</UUID></TiffData>)"),
            {3, 4});
    CHECK(readArray("a.tif").info.image.stack.axes == "Z");

    checkUnreadable("a.tif", saveOme(omeXml(sizes, "<TiffData/>"), {1}), "do not fill");
    checkUnreadable("a.tif", saveOme(omeXml(sizes, R"(<TiffData PlaneCount="4"/>)"), {1, 2}), "truncated");
    checkUnreadable("a.tif", saveOme(omeXml(sizes, "", "<Image><Pixels/></Image>"), {1, 2}),
                    "2 separate OME images");
    checkUnreadable("a.tif", saveOme("<OME><BinaryOnly/></OME>", {1, 2}), "another file");
    checkUnreadable("a.tif", saveOme("<OME><Image></OME>", {1, 2}), "description is damaged");
}

TEST_CASE_METHOD(Scratch, "stacks: a preview, or the first of several frames, is not the whole", "[files]") {
    saveTiff("a.tif", {.preview = true}, {9});
    checkUnreadable("a.tif", load("a.tif"), "only a preview");
    saveTiff("a.tif", {.columns = 3, .mode = "a"}, {1, 2, 3});
    checkArray(readArray("a.tif"), {1, 3}, {1, 2, 3});

    saveTiff("a.tif", {.columns = 3, .parentType = FILETYPE_REDUCEDIMAGE}, {4, 5, 6});
    checkArray(readArray("a.tif"), {1, 3}, {4, 5, 6});
    saveTiff("a.tif", {.columns = 3, .parentType = 0}, {4, 5, 6});
    checkUnreadable("a.tif", load("a.tif"), "sub-image");

    const std::string withThumbnail =
        omeXml(R"(DimensionOrder="XYZCT" SizeX="2" SizeC="2")", R"(<TiffData IFD="1" PlaneCount="2"/>)",
               R"(<Image><Pixels SizeX="1"><TiffData IFD="0"/></Pixels></Image>)");
    saveTiff("a.tif", {.preview = true, .description = withThumbnail}, {9});
    saveTiff("a.tif", {.pages = 2, .columns = 2, .mode = "a"}, {1, 2, 3, 4});
    checkArray(readArray("a.tif"), {2, 1, 2}, {1, 2, 3, 4});
    CHECK(readArray("a.tif").info.image.stack.axes == "C");

    const auto animation = [](double frames) {
        return pngChunk("acTL", bytesOf<std::uint32_t>({frames, 0}, std::endian::big));
    };
    const std::string frame = pngChunk("fcTL", std::string(26, '\0'));
    checkUnreadable("a.png", pngFile({.chunks = animation(3) + frame}, {7}), "animated PNG of 3 frames");
    checkUnreadable("a.png", pngFile({.chunks = animation(1)}, {7}), "animated PNG");
    checkArray(read("a.png", pngFile({.chunks = animation(1) + frame}, {7})), {1, 1}, {7});

    checkUnreadable("a.npy", npyFile("|u1", {1}, "a") + npyFile("|u1", {1}, "b"), "several arrays");
}

} // namespace gpuconv::cli::test
