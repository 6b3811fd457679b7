// Compiles k.cu with NVRTC and the options given, and prints the PTX or the log.
#include <nvrtc.h>

#include <fstream>
#include <iostream>
#include <sstream>

int main(int count, char** arguments) {
  std::stringstream source;
  source << std::ifstream("k.cu").rdbuf();
  nvrtcProgram program;
  nvrtcCreateProgram(&program, source.str().c_str(), "k.cu", 0, nullptr, nullptr);
  bool compiled = nvrtcCompileProgram(program, count - 1, arguments + 1) == NVRTC_SUCCESS;
  size_t size;
  (compiled ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
  std::string text(size, '\0');
  (compiled ? nvrtcGetPTX : nvrtcGetProgramLog)(program, text.data());
  std::cout << text.c_str();
  return compiled ? 0 : 1;
}
