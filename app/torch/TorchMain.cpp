// tensorscope-torch FILE DTYPE EXTENT…: replaces a file of row-major values by what torch.save would write of them.
#include <ATen/core/ivalue.h>
#include <ATen/ops/empty.h>
#include <torch/csrc/jit/serialization/pickle.h>

#include <fstream>
#include <iostream>
#include <map>

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv, argv + argc);
    const std::map<std::string, at::ScalarType> types{
        {"f64", at::kDouble}, {"f32", at::kFloat}, {"f16", at::kHalf},         {"bf16", at::kBFloat16},
        {"i64", at::kLong},   {"i32", at::kInt},   {"i16", at::kShort},        {"i8", at::kChar},
        {"u8", at::kByte},    {"bool", at::kBool}, {"c64", at::kComplexFloat}, {"c128", at::kComplexDouble}};
    std::vector<std::int64_t> shape;
    for (std::size_t word = 3; word < words.size(); ++word)
        shape.push_back(std::stoll(words[word]));
    const at::Tensor tensor = at::empty(shape, types.at(words.at(2)));
    if (!std::ifstream(words[1], std::ios::binary)
             .read(static_cast<char*>(tensor.data_ptr()), static_cast<std::streamsize>(tensor.nbytes())))
        return 2;
    const std::vector<char> saved = torch::jit::pickle_save(tensor);
    std::ofstream file(words[1], std::ios::binary);
    file.write(saved.data(), static_cast<std::streamsize>(saved.size()));
    file.close();
    return file ? 0 : 2;
} catch (const std::exception& error) {
    std::cerr << "tensorscope-torch: " << error.what() << '\n';
    return 2;
}
