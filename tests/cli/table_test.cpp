#include "cli/checks.hpp"

namespace gpuconv::cli::test {

TEST_CASE_METHOD(Scratch, "text: a table as people type or export it", "[files]") {
    for (const std::string_view text : {
             "0.25 -1.5 3\n4 0.125 -6\n",
             "  0.25   -1.5  +3 \r\n\r\n  4   .125  -6.",
             "0.25\t-1.5\t3\r4\t0.125\t-6\r",
             "0.25,-1.5,3\n4,0.125,-6",
             "0.25, -1.5, 3,\n4, 0.125, -6,\n,,,\n",
             "\xef\xbb\xbf\"0.25\",\"-1.5\",\"3\"\r\n\"4\",\"0.125\",\"-6\"\r\n",
             "sep=;\n0.25;-1.5;3\n4;0.125;-6\n",
             "0,25;-1,5;3\n4;0,125;-6\n",
             "0,25\t-1,5\t3\n4\t0,125\t-6\n",
             "0,25 -1,5 3\n4 0,125 -6\n",
             "\"0,25\",\"-1,5\",3\n4,\"0,125\",-6\n",
             "My kernel,,,\n,a,b,c\n,0.25,-1.5,3\n,4,0.125,-6\n",
             "# 2 x 3\n% taps\n2.5e-01 -1.5E+00 3 # top\n4 1.25e-1 -6 // bottom\n",
             "1/4 \342\210\2223/2\302\2403\n4 1/8 -6\n", // With a minus sign and a no-break space
             "[[ 0.25 -1.5 3. ]\n [ 4. 0.125 -6. ]]\n",
             "[\n  [0.25, -1.5, 3],\n  [4, 0.125, -6]\n]\n",
             "[0.25, -1.5, 3; 4, 0.125, -6]",
             "0.25 -1.5 3;\n4 0.125 -6;\n",
             "```csv\n0.25,-1.5,3\n4,0.125,-6\n```\n",
         }) {
        CAPTURE(text);
        for (const std::string name : {"k.txt", "k.CSV"}) {
            checkArray(read(name, text), {2, 3}, {0.25, -1.5, 3, 4, 0.125, -6});
        }
    }
    checkArray(read("k.csv", "0,1\n-1,0\n"), {2, 2}, {0, 1, -1, 0});
    checkArray(read("k.txt", "0.1"), {1, 1}, {0.1});
}

TEST_CASE_METHOD(Scratch, "text: what is ambiguous or no number is refused with its line", "[files]") {
    checkUnreadable("k.csv", "taps\n0,25\n0,5\n0,25\n", "line 2: \"0,25\" may be one number or two");
    checkUnreadable("k.csv", "1\n0,5\n", "line 2: \"0,5\" may be");
    checkUnreadable("k.txt", "1,5\n2,5\n", "line 1: \"1,5\" may be");
    checkUnreadable("k.csv", "1;2\n1,250;3\n", "line 2: the comma in \"1,250\"");
    checkUnreadable("k.csv", "0,5;2\n1.250;3\n", R"(line 1 has "0,5" and line 2 has "1.250")");
    checkUnreadable("k.txt", "1 2\n3 4\n\n5 6\n7 8\n", "line 4 starts another block");
    checkUnreadable("k.txt", "1 2 3\n\n4 5\n", "line 3 has a row of 2");
    checkUnreadable("k.csv", "1,2,3\n4,,6\n", "line 2: column 2 is empty");
    checkUnreadable("k.csv", ",0,1\n0,0.5,0.5\n", "line 1: column 1 is empty");
    checkUnreadable("k.txt", "[1 2 3\n 4 5 6]\n", "line 1: \"[1\"");
    for (const std::string cell : {"l", "#DIV/0!", "n/a", "nan", "1e999", "1/0", "50%", "0x10", "about 1"}) {
        checkUnreadable("k.csv", cell + ",2,3\n4,5,6\n", "line 1: ");
    }
    checkUnreadable("k.txt", "# nothing\n", "no row of numbers");
    checkUnreadable("k.txt",
                    std::string("\xff\xfe"
                                "1\0",
                                4),
                    "save it as UTF-8");
}

TEST_CASE_METHOD(Scratch, "text: a row or a column is a list, and lies as it is written on an image",
                 "[command]") {
    save("row.txt", "1 10\n");
    save("column.csv", "1\n10\n");
    saveSound("stereo.wav", 2, {1, 3, 2, 4});
    save("x.png", pngFile({1, 2}, {1, 2}));
    for (const std::string kernel : {"row.txt", "column.csv"}) {
        checkResult(convolve("stereo.wav " + kernel), {3, 2}, {1, 3, 12, 34, 20, 40});
        checkResult(convolve("column.csv " + kernel), {3}, {1, 20, 100});
        checkResult(convolve("x.png --axes 0 " + kernel), {2, 2}, {1, 2, 10, 20});
    }
    checkResult(convolve("x.png row.txt"), {1, 3}, {1, 12, 20});
    checkResult(convolve("x.png column.csv"), {2, 2}, {1, 2, 10, 20});
    checkResult(convolve("stereo.wav row.txt --matrix full"), {2}, {31, 42});
    checkRefused("x.png row.txt -o y.txt", "unknown format for a result");
}

} // namespace gpuconv::cli::test
